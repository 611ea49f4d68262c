// Sends the file, follows its task, and asks where quotations stand.

import { View, byId } from "./view.js";

const OUTPUTS = ["markdown", "pages", "chunks", "outline", "parsed_form", "drawing"];
const POLL_SECONDS = 0.3;
const TYPING_PAUSE_MS = 250;
// The server forgets a result some minutes after its last use, and pages are drawn from it.
const KEEPING_ALIVE_MS = 60_000;

const options = byId("options");
// The file on show: its task, and once that has ended, its view and what a search needs.
let current = null;

async function call(path, request = {}) {
  const response = await fetch(path, { ...request, headers: { "X-Api-Key": byId("key").value } });
  if (response.ok) return response;
  const { detail = response.statusText } = await response.json().catch(() => ({}));
  throw new Error(detail);
}

const json = async (path, request) => (await call(path, request)).json();

function say(words, { failed = false, busy = false } = {}) {
  byId("status").textContent = words;
  byId("status").classList.toggle("failed", failed);
  byId("progress").hidden = byId("cancel").hidden = !busy;
}

function forget(job) {
  job?.upload.abort();
  if (job?.task) call(`v1/tasks/${job.task}`, { method: "DELETE", keepalive: true }).catch(() => {});
}

function leave() {
  forget(current);
  current?.view?.close();
  current = null;
}

async function convert() {
  const [file] = byId("file").files;
  if (!file) return say("Choose a file first.", { failed: true });
  leave();
  const job = (current = { upload: new AbortController(), places: [] });
  byId("quotation").value = "";
  showPlaces([]);
  byId("progress").removeAttribute("value");
  say(`Sending ${file.name}…`, { busy: true });
  const form = new FormData(options);
  job.furniture = form.get("furniture");
  form.append("file", file);
  form.append("name", file.name);
  for (const output of OUTPUTS) form.append("outputs", output);
  try {
    const records = await follow(job, form, file.name);
    if (job !== current) return;
    job.parsedForm = new Blob([Uint8Array.from(atob(records.parsed_form), (byte) => byte.charCodeAt(0))]);
    job.view = new View(records, async (number) => (await call(`quire/v1/tasks/${job.task}/pages/${number}`)).blob());
    say(job.view.summary());
  } catch (error) {
    if (job === current) say(`${file.name}: ${error.message}`, { failed: true });
  }
}

async function follow(job, form, name) {
  let task = await json("quire/v1/convert/async", { method: "POST", body: form, signal: job.upload.signal });
  job.task = task.task_id;
  while (task.task_status !== "success") {
    if (task.task_status === "failure" || job !== current) throw new Error(task.error_message);
    const { pages, pages_read } = task.task_meta;
    if (pages) Object.assign(byId("progress"), { max: pages, value: pages_read });
    const doing = task.task_status === "pending" ? `Waiting at place ${task.task_position}` : `Reading ${name}`;
    say(pages ? `${doing}: ${pages_read} of ${pages} pages` : `${doing}…`, { busy: true });
    task = await json(`v1/status/poll/${job.task}?wait=${POLL_SECONDS}`);
  }
  return json(`v1/result/${job.task}`);
}

async function search() {
  const job = current;
  const words = byId("quotation").value;
  if (!job?.view) return;
  if (!words.trim()) return showPlaces([]);
  const form = new FormData();
  form.append("parsed_form", job.parsedForm);
  form.append("furniture", job.furniture);
  form.append("quotation", words);
  const answer = await json("quire/v1/convert", { method: "POST", body: form }).catch((error) => ({ error }));
  if (job !== current || words !== byId("quotation").value) return;
  showPlaces(answer.places ?? [], answer.error?.message ?? "These words are not in the document.");
}

function showPlaces(places, ifNone = "", at = 0) {
  Object.assign(current, { places, at });
  const place = places[at];
  byId("next").hidden = places.length < 2;
  byId("found").value = place ? `${at + 1} of ${places.length}: ${View.citation(place)}` : ifNone;
  current.view?.mark(place);
}

options.addEventListener("submit", (event) => {
  event.preventDefault();
  convert();
});
byId("file").addEventListener("change", convert);
byId("cancel").addEventListener("click", () => {
  leave();
  say("Cancelled.");
});

let typing;
byId("quotation").addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(search, TYPING_PAUSE_MS);
});
byId("search").addEventListener("submit", (event) => {
  event.preventDefault();
  const { places, at } = current;
  if (places.length) showPlaces(places, "", (at + 1) % places.length);
});

addEventListener("dragover", (event) => {
  event.preventDefault();
  document.body.classList.add("dropping");
});
addEventListener("dragleave", () => document.body.classList.remove("dropping"));
addEventListener("drop", (event) => {
  document.body.classList.remove("dropping");
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  byId("file").files = event.dataTransfer.files;
  convert();
});
addEventListener("pagehide", () => forget(current));
setInterval(() => {
  if (current?.view) call(`v1/result/${current.task}`, { method: "HEAD" }).catch(() => {});
}, KEEPING_ALIVE_MS);

const { needs_key, ...defaults } = await json("page.json");
byId("key-field").hidden = !needs_key;
for (const [name, value] of Object.entries(defaults)) options.elements[name].value = String(value).toLowerCase();
