// The growing text, and the candidates for the current sign.
import { send } from "./camera.js";
import { $, events, make, on, pause, setText, shown } from "./common.js";

let earlier = ""; // What was read before the stream last started afresh.
let fresh = false; // Replies that were already on their way still carry the old text.

function restart(kept) {
  [earlier, fresh] = [kept, false];
  setText($("text"), kept);
  send({ clear: true });
}

function showCandidates(hand) {
  const rows = (hand?.candidates ?? []).map(({ label, score }) =>
    make("li", {}, make("b", {}, label), make("progress", { value: score, ariaHidden: true }), `${Math.round(100 * score)}%`),
  );
  if (!rows.length) rows.push(make("li", { className: "quiet" }, hand ? "A hand, but no known sign" : "No hand in view"));
  $("candidates").replaceChildren(...rows);
}

on(events, "reply", ({ detail: reply }) => {
  if (!reply.hands || shown() !== "read") return;
  showCandidates(reply.hands[0]);
  fresh ||= reply.text === "";
  const text = `${earlier} ${fresh ? reply.text : ""}`.trim();
  if (text === $("text").textContent) return;
  $("text").textContent = text;
  $("text").scrollTop = $("text").scrollHeight;
});
on(events, "open", () => shown() === "read" && restart($("text").textContent));
on(events, "view", () => shown() !== "practise" && restart($("text").textContent));
on(events, "closed", () => showCandidates());
on("clear", "click", () => restart(""));
on("copy", "click", async () => {
  await navigator.clipboard.writeText($("text").textContent);
  $("copy").textContent = "Copied";
  await pause(1.5);
  $("copy").textContent = "Copy";
});
showCandidates();
