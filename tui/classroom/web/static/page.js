// The page's three views: the login, the app, and the message with which the app ended.

import { ask, byId, ownUrl, setLogin } from "./common.js";
import { Connection } from "./connection.js";
import { setUpFiles } from "./files.js";
import { setUpKeypad } from "./keypad.js";
import { isTouchScreen, TerminalView } from "./terminal.js";

const fontsLoaded = TerminalView.loadFonts();
export let terminal = null;
let connection = null;
const otherTabs = new BroadcastChannel("logins");

const type = (text) => connection?.type(text);
const focusTerminal = () => terminal?.xterm.focus();

function show(view) {
  connection?.close();
  connection = null;
  for (const id of ["login", "app", "ended"]) byId(id).hidden = id !== view;
  byId("bar").hidden = view === "login";
}

function showStatus(message) {
  byId("connecting").textContent = message;
  byId("connecting").hidden = !message;
}

function showLogin(message) {
  show("login");
  // The next person at this machine must find nothing of the last.
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  for (const id of ["student", "file-list", "outcomes"]) byId(id).replaceChildren();
  terminal?.xterm.reset();
  byId("login-message").textContent = message;
  byId("login").elements.name.focus();
}

function showEnding(cause, message) {
  if (cause === "logged out") return showLogin(message);
  show("ended");
  byId("ended-message").textContent = message;
  byId("reopen").textContent = cause === "other tab" ? "Use it here" : "Open the app again";
  if (cause === "fault") terminal.xterm.write("", () => byId("ended-message").append(terminal.text));
}

async function showApp(login) {
  await fontsLoaded;
  setLogin(login.id);
  byId("student").textContent = login.name;
  show("app");
  showStatus("Opening the app…");
  terminal ??= new TerminalView(type, () => connection?.resize());
  terminal.xterm.reset();
  terminal.fit();
  focusTerminal();
  connection = new Connection({
    size: () => terminal.size,
    output: (bytes) => {
      showStatus("");
      terminal.xterm.write(bytes);
    },
    lost: () => showStatus("The connection to the class server is lost. Trying again…"),
    ended: showEnding,
  });
}

/** Open the app if this browser is logged in, and otherwise ask for the password. */
async function enter() {
  try {
    await showApp(await ask("GET", ownUrl("login")));
  } catch (refusal) {
    if (refusal.status === 401) showLogin(terminal ? refusal.message : "");
    else showEnding("dismissed", refusal.message);
  }
}

async function logIn(event) {
  event.preventDefault();
  const form = byId("login");
  const button = form.querySelector("button");
  button.disabled = true;
  byId("login-message").textContent = "";
  try {
    await ask("POST", "login", new URLSearchParams(new FormData(form)));
    const login = await ask("GET", "login").catch((refusal) => {
      throw refusal.status === 401 ? new Error("This page needs a cookie. Allow cookies for it.") : refusal;
    });
    otherTabs.postMessage("Somebody has logged in from another tab.");
    await showApp(login);
    form.reset();
  } catch (refusal) {
    byId("login-message").textContent = refusal.message;
    form.elements.password.select();
  }
  button.disabled = false;
}

async function logOut() {
  if (isTouchScreen && !confirm("Log out?")) return; // a finger that aims at Files can land here
  const refusal = await ask("POST", ownUrl("logout")).then(() => null, (error) => error);
  if (refusal && refusal.status !== 401) return showEnding("dismissed", `You are not logged out. ${refusal.message}`);
  if (!refusal) otherTabs.postMessage("You have logged out.");
  showLogin("You have logged out.");
}

/** An iPad's keyboard covers the page without making it smaller. */
function fitAboveKeyboard() {
  const height = Math.round(visualViewport.height * visualViewport.scale);
  document.body.style.setProperty("--visible-height", `${height}px`);
  if (visualViewport.scale === 1) scrollTo(0, 0);
}

byId("not-encrypted").hidden = isSecureContext;
otherTabs.onmessage = ({ data }) => showLogin(data);
byId("login").onsubmit = logIn;
byId("log-out").onclick = logOut;
byId("reopen").onclick = enter;
byId("smaller").onclick = () => terminal?.zoomBy(-1);
byId("larger").onclick = () => terminal?.zoomBy(1);
byId("bar").onmousedown = (event) => event.preventDefault(); // the keyboard stays with the app
for (const dialog of document.querySelectorAll("dialog")) dialog.onclose = focusTerminal;
visualViewport.onresize = fitAboveKeyboard;
fitAboveKeyboard();
setUpKeypad(type, focusTerminal);
setUpFiles();
enter();
