// The dialog with a student's own files.

import { byId, element, fetchJson, loginUrl } from "./common.js";

const urlOf = (name) => loginUrl("file", { name });

let folder = { quota: 0, files: [] };

function sizeText(bytes) {
  if (bytes < 1000) return `${bytes} B`;
  return bytes < 1e6 ? `${Math.round(bytes / 1000)} kB` : `${Number((bytes / 1e6).toFixed(1))} MB`;
}

const done = (text) => element("li", {}, text);
const refused = ({ message }) => element("li", { className: "refused" }, message);

/** Show these outcomes, the refusals first. */
function showOutcomes(...outcomes) {
  const isRefusal = (outcome) => outcome.classList.contains("refused");
  byId("outcomes").replaceChildren(...outcomes.sort((one, other) => isRefusal(other) - isRefusal(one)));
}

async function refresh() {
  try {
    folder = await fetchJson("GET", loginUrl("files"));
  } catch (error) {
    byId("folder").hidden = true;
    showOutcomes(refused(error));
    return;
  }
  const used = folder.files.reduce((sum, file) => sum + file.size, 0);
  const contents = folder.files.length ? `${sizeText(used)} used.` : "No files yet.";
  byId("quota").textContent = `${contents} Your folder holds ${sizeText(folder.quota)}.`;
  byId("file-list").replaceChildren(...folder.files.map(row));
  byId("folder").hidden = false;
}

function row({ name, size, time }) {
  const link = element("a", { href: urlOf(name), download: name, title: new Date(1000 * time).toLocaleString() }, name);
  return element("li", {}, link, sizeText(size), element("button", { onclick: () => remove(name) }, "Delete"));
}

async function remove(name) {
  if (!confirm(`Delete ${name}?`)) return;
  showOutcomes(await fetchJson("DELETE", urlOf(name)).then(() => done(`Deleted ${name}.`), refused));
  await refresh();
}

/** Upload one file, and return its outcome. */
async function upload(file) {
  const notUploaded = ({ message }) => refused({ message: `Not uploaded: ${file.name}. ${message}` });
  // A browser shows the server's refusal only after sending the whole file.
  if (file.size > folder.quota) return notUploaded({ message: `It is larger than your folder's ${sizeText(folder.quota)}.` });
  const exists = folder.files.some(({ name }) => name === file.name);
  if (exists && !confirm(`Replace your ${file.name}?`)) return notUploaded({ message: "You kept the earlier file." });
  showOutcomes(done(`Sending ${file.name}…`));
  return fetchJson("PUT", urlOf(file.name), file).then(() => done(`Uploaded ${file.name}.`), notUploaded);
}

async function uploadAll(files) {
  const outcomes = [];
  byId("upload").disabled = true;
  for (const file of files) outcomes.push(await upload(file));
  byId("upload").disabled = false;
  showOutcomes(...outcomes);
  await refresh();
}

async function openDialog() {
  showOutcomes();
  await refresh();
  if (!byId("files").open) byId("files").showModal();
}

export function setUpFiles() {
  const chooser = byId("chosen-files");
  byId("open-files").onclick = openDialog;
  byId("upload").onclick = () => chooser.click();
  chooser.onchange = () => {
    uploadAll([...chooser.files]);
    chooser.value = "";
  };
  // Left to itself, a browser would open a dropped file in place of the app.
  document.ondragover = (event) => event.preventDefault();
  document.ondrop = async (event) => {
    event.preventDefault();
    const files = [...event.dataTransfer.files];
    if (!files.length || byId("bar").hidden) return;
    await openDialog();
    if (!byId("folder").hidden) await uploadAll(files);
  };
}
