// The page's three views: the login, the app, and the message with which the app ended.

import { byId, fetchJson, loginUrl, setLogin } from "./common.js";
import { Connection } from "./connection.js";
import { setUpFiles } from "./files.js";
import { Keypad } from "./keypad.js";
import { isTouchScreen, TerminalView } from "./terminal.js";

const KEYBOARD_OPEN_PX = 480; // a phone's keyboard leaves less than this

const fontsLoaded = TerminalView.loadFonts();
export let terminal = null;
let connection = null;
const otherTabs = new BroadcastChannel("logins");

const type = (text) => connection?.type(text);
const focusTerminal = () => terminal?.xterm.focus();
const request = (content) => connection?.send("request", content);
const keypad = new Keypad({ type, request, focus: focusTerminal });

/** Show the controls that go with the app's screen. browser_controls.py describes them. */
function showControls(controls) {
  const button = byId("class-action");
  button.hidden = !controls.action;
  button.textContent = controls.action?.label;
  button.classList.toggle("main", Boolean(controls.action?.is_urged));
  button.onclick = () => request({ action: controls.action.name });
  keypad.show(controls);
}

function show(view) {
  connection?.close();
  connection = null;
  showControls({ action: null, prompt: null, question: null });
  for (const id of ["login", "app", "ended"]) byId(id).hidden = id !== view;
  byId("bar").hidden = view === "login";
}

function showStatus(message) {
  byId("connecting").textContent = message;
  byId("connecting").hidden = !message;
}

function showLogin(message) {
  show("login");
  // The next person at this machine must find nothing of the previous student's.
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  for (const id of ["student", "file-list", "outcomes", "question", "choices"]) byId(id).replaceChildren();
  byId("answer").reset();
  terminal?.xterm.reset();
  byId("login-message").textContent = message;
  byId("login").elements.name.focus();
}

function showEndMessage(cause, message) {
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
    controls: showControls,
    ended: showEndMessage,
  });
}

/** Open the app if this browser is logged in, and otherwise ask for the password. */
async function enter() {
  try {
    await showApp(await fetchJson("GET", loginUrl("login")));
  } catch (error) {
    if (error.status === 401) showLogin(terminal ? error.message : "");
    else showEndMessage("dismissed", error.message);
  }
}

async function logIn(event) {
  event.preventDefault();
  const form = byId("login");
  const button = form.querySelector("button");
  button.disabled = true;
  byId("login-message").textContent = "";
  try {
    await fetchJson("POST", "login", new URLSearchParams(new FormData(form)));
    const login = await fetchJson("GET", "login").catch((error) => {
      throw error.status === 401 ? new Error("This page needs a cookie. Allow cookies for it.") : error;
    });
    otherTabs.postMessage("Somebody has logged in from another tab.");
    await showApp(login);
    form.reset();
  } catch (error) {
    byId("login-message").textContent = error.message;
    form.elements.password.select();
  }
  button.disabled = false;
}

async function logOut() {
  if (isTouchScreen && !confirm("Log out?")) return; // a finger that aims at Files can land here
  const error = await fetchJson("POST", loginUrl("logout")).then(() => null, (error) => error);
  if (error && error.status !== 401) return showEndMessage("dismissed", `You are not logged out. ${error.message}`);
  if (!error) otherTabs.postMessage("You have logged out.");
  showLogin("You have logged out.");
}

/** Fit the page above the device's keyboard, which on an iPad covers the page without making it smaller. */
function fitAboveKeyboard() {
  const height = Math.round(visualViewport.height * visualViewport.scale);
  document.body.style.setProperty("--visible-height", `${height}px`);
  const isTyping = document.activeElement?.matches('#answer-field:not([inputmode="none"]), #prompt:not(:empty) + input');
  document.body.classList.toggle("typing-alone", Boolean(isTyping) && height < KEYBOARD_OPEN_PX);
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
for (const change of ["focusin", "focusout"]) document.addEventListener(change, fitAboveKeyboard);
fitAboveKeyboard();
setUpFiles();
enter();
