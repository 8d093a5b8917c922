// Reading a photo or video: its timeline, and its subtitles.
import { $, call, make, on } from "./common.js";

const FORMATS = { srt: "Subtitles (SRT)", vtt: "Subtitles (WebVTT)", eaf: "ELAN" };
let links = [];
let latest = null;

function link(blob) {
  links.push(URL.createObjectURL(blob));
  return links.at(-1);
}

async function read(file) {
  latest = file;
  $("file-result").hidden = true;
  $("file-status").textContent = `Reading ${file.name}…`;
  const query = { name: file.name, model: $("model").value };
  const reading = await call("POST", "read", { query, body: file }).catch((error) => ({ error }));
  if (file !== latest) return;
  $("file-status").textContent = reading.error?.message ?? file.name;
  if (reading.error) return;
  links.splice(0).forEach(URL.revokeObjectURL);
  const length = reading.signs.reduce((most, sign) => Math.max(most, sign.end), 0);
  const photo = !length && !file.type.startsWith("video");
  const media = make(photo ? "img" : "video", { src: link(file), controls: true, muted: true, alt: file.name });
  media.onerror = () => media.remove(); // The browser cannot show every format that can be read.
  $("file-media").replaceChildren(media);
  $("file-text").textContent = reading.text || (reading.signs.length ? "A hand, but no known sign" : "No hand");
  showTimeline(length ? reading.signs.filter((sign) => sign.label) : [], length, media);
  const stem = file.name.replace(/\.[^.]*$/, "");
  $("downloads").replaceChildren(
    ...Object.entries(FORMATS).map(([format, name]) =>
      make("a", { className: "button", download: `${stem}.${format}`, href: link(new Blob([reading.files[format]])) }, name),
    ),
  );
  $("file-result").hidden = false;
}

// Signs that overlap in time, as those of two hands may, go on lanes of their own.
function showTimeline(signs, length, media) {
  const lanes = [];
  for (const { label, start, end } of signs) {
    const title = `${label}, from ${start.toFixed(1)} to ${end.toFixed(1)} seconds`;
    const button = make("button", { title, ariaLabel: title, onclick: () => (media.currentTime = (start + end) / 2) }, label);
    Object.assign(button.style, { left: `${(98 * start) / length}%`, width: `${(98 * (end - start)) / length}%` });
    if (!lanes.some((lane) => lane.end <= start)) lanes.push({ end: 0, element: make("div") });
    Object.assign(lanes.find((lane) => lane.end <= start), { end }).element.append(button);
  }
  $("timeline").style.minWidth = `${2.2 * length}rem`;
  $("timeline").replaceChildren(...lanes.map((lane) => lane.element));
}

on("file", "change", () => {
  const [file] = $("file").files;
  $("file").value = ""; // So that the same file can be read again with another model.
  return file && read(file);
});
for (const type of ["dragover", "dragleave", "drop"]) {
  on(document, type, (event) => {
    event.preventDefault();
    $("drop").classList.toggle("over", type === "dragover");
    if (type !== "drop" || !event.dataTransfer.files.length) return;
    location.hash = "read";
    return read(event.dataTransfer.files[0]);
  });
}
