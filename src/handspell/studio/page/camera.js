// The camera, and the socket that its frames go through.
import { $, address, announce, events, make, notify, on } from "./common.js";
import { drawHands } from "./overlay.js";

const LONGEST_SIDE = 640;
const IN_FLIGHT = 2; // Beyond this many unanswered frames, new ones are dropped.
const PROBLEMS = {
  NotAllowedError: "The camera was refused. Allow it with the icon beside the address, then try again.",
  NotFoundError: "No camera was found. Plug one in and try again, or read a photo or video instead.",
  NotReadableError: "The camera is busy. Close other programs that use it, then try again.",
  OverconstrainedError: "That camera is gone. Choose another and try again.",
};

const video = $("video");
const grabber = make("canvas");
let socket = null;
let sent = 0;
let answered = 0;

export const running = () => Boolean(video.srcObject);

export function send(command) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify(command));
}

export function requireCamera() {
  if (socket?.readyState !== WebSocket.OPEN) throw new Error("Start the camera first.");
}

async function start() {
  stop("Waiting for the camera…");
  if (!navigator.mediaDevices) return stop("Browsers allow a camera only on localhost or over HTTPS.");
  const device = $("device").value ? { deviceId: { exact: $("device").value } } : { facingMode: "user" };
  try {
    const stream = await navigator.mediaDevices.getUserMedia({ video: { width: 640, height: 480, ...device } });
    stop("");
    video.srcObject = stream;
    stream.getVideoTracks()[0].onended = () => stop("The camera was disconnected.");
    await video.play();
  } catch (error) {
    return stop(PROBLEMS[error.name] ?? `The camera could not start: ${error.message}`);
  }
  showState();
  $("camera-stop").focus({ preventScroll: true });
  connect();
  video.requestVideoFrameCallback(grab.bind(null, video.srcObject));
  const cameras = (await navigator.mediaDevices.enumerateDevices()).filter((each) => each.kind === "videoinput");
  const current = video.srcObject?.getVideoTracks()[0].getSettings().deviceId;
  $("device").replaceChildren(
    ...cameras.map(({ deviceId, label }, n) =>
      make("option", { value: deviceId, selected: deviceId === current }, label.slice(0, 30) || `Camera ${n + 1}`),
    ),
  );
}

function stop(message) {
  video.srcObject?.getTracks().forEach((track) => track.stop());
  video.srcObject = null;
  disconnect();
  $("camera-message").textContent = message;
  showState();
}

function showState() {
  $("camera-off").hidden = running();
  $("camera-stop").hidden = !running();
}

function disconnect() {
  if (socket) Object.assign(socket, { onclose: null, onmessage: null }).close();
  socket = null;
  drawHands({ width: 4, height: 3, hands: [] });
  announce("closed");
}

function connect() {
  disconnect();
  sent = answered = 0;
  socket = new WebSocket(location.origin.replace("http", "ws") + address("live", { model: $("model").value }));
  socket.onopen = () => announce("open");
  socket.onclose = () => stop("The studio does not answer. Is handspell studio still running?");
  socket.onmessage = ({ data }) => {
    const reply = JSON.parse(data);
    if ("frame" in reply) answered = reply.frame + 1;
    if (reply.error) notify(reply.error);
    if (reply.hands) drawHands(reply);
    announce("reply", reply);
  };
}

function grab(stream, now) {
  if (stream !== video.srcObject) return;
  video.requestVideoFrameCallback(grab.bind(null, stream));
  if (sent - answered >= IN_FLIGHT || socket?.readyState !== WebSocket.OPEN) return;
  const scale = Math.min(1, LONGEST_SIDE / Math.max(video.videoWidth, video.videoHeight));
  grabber.width = video.videoWidth * scale;
  grabber.height = video.videoHeight * scale;
  grabber.getContext("2d").drawImage(video, 0, 0, grabber.width, grabber.height);
  // toBlob waits for the page to be idle, which on a busy machine costs half the frames.
  const encoded = atob(grabber.toDataURL("image/jpeg", 0.85).split(",")[1]);
  const bytes = new Uint8Array(encoded.length);
  for (let n = 0; n < bytes.length; n++) bytes[n] = encoded.charCodeAt(n);
  send({ time: now / 1000 });
  socket.send(bytes);
  sent++;
}

on("camera-start", "click", start);
on("camera-stop", "click", () => {
  stop("The camera is off.");
  $("camera-start").focus();
});
on("device", "change", () => running() && start());
on(events, "model", () => running() && connect());
