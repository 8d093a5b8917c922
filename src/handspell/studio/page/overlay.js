// Skeletons, boxes and labels over the camera's picture, which is shown as in a mirror.
import { $ } from "./common.js";

const PARENTS = [0, 0, 1, 2, 3, 0, 5, 6, 7, 0, 9, 10, 11, 0, 13, 14, 15, 0, 17, 18, 19];
const COLOURS = ["#e69f00", "#56b4e9", "#00c88c", "#f0e442", "#e678be"];
const SHARPNESS = 2;

export function drawHands({ width, height, hands }) {
  const pen = Object.assign($("overlay"), { width: SHARPNESS * width, height: SHARPNESS * height }).getContext("2d");
  pen.scale(SHARPNESS, SHARPNESS);
  Object.assign(pen, { lineWidth: 3, lineCap: "round", font: "600 22px system-ui, Kana, sans-serif" });
  for (const { points, box, candidates } of hands) {
    for (let joint = 1; joint < points.length; joint++) {
      pen.strokeStyle = COLOURS[(joint - 1) >> 2];
      pen.beginPath();
      for (const [x, y] of [points[PARENTS[joint]], points[joint]]) pen.lineTo(width - x, y);
      pen.stroke();
    }
    const [left, top] = [width - box[2] - 12, box[1] - 12];
    const label = candidates[0]?.label ?? "?";
    const [x, y] = [Math.max(left, 0), Math.max(top, 32)];
    pen.fillStyle = pen.strokeStyle = candidates.length ? "#0b63a5" : "#555";
    pen.strokeRect(left, top, box[2] - box[0] + 24, box[3] - box[1] + 24);
    pen.fillRect(x - 1.5, y - 32, pen.measureText(label).width + 18, 32);
    pen.fillStyle = "#fff";
    pen.fillText(label, x + 7, y - 8);
  }
}
