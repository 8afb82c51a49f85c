// The on-screen keys, and the field through which a touch screen types text.

import { byId, element, preference, setPreference } from "./common.js";
import { KEYS } from "./keys.js";
import { isTouchScreen } from "./terminal.js";

const ALWAYS_SHOWN = ["esc", "←", "↑", "↓", "→", "enter", "space", "del", "[", "]", ",", ".", "a", "?"];
const DELETE = "\x7f";

/** `type` sends text to the app, and `focusTerminal` gives it the keyboard back. */
export function setUpKeypad(type, focusTerminal) {
  const keypad = byId("keypad");
  const typing = byId("typing");
  const field = typing.querySelector("input");
  let sent = []; // the characters of the field that the app has had

  function clearField() {
    field.value = "";
    sent = [];
  }

  function press(text) {
    clearField();
    type(text);
  }

  for (const label of ALWAYS_SHOWN) {
    const key = KEYS.find((one) => one.label === label);
    byId("toggle-typing").before(element("button", { title: key.help, onclick: () => press(key.sends) }, label));
  }
  for (const key of KEYS) {
    const onclick = () => {
      byId("all-keys").close();
      press(key.sends);
    };
    byId("key-list").append(element("button", { onclick }, element("kbd", {}, key.label), key.help));
  }
  keypad.onmousedown = (event) => event.preventDefault(); // the focus stays, and with it the device's keyboard
  byId("open-keys").onclick = () => byId("all-keys").showModal();
  byId("terminal").addEventListener("pointerdown", clearField);

  // Phones' keyboards rewrite whole words and report no keys, so the change in the text is what is sent.
  field.oninput = () => {
    const now = [...field.value];
    let same = 0;
    while (same < sent.length && sent[same] === now[same]) same++;
    type(DELETE.repeat(sent.length - same) + now.slice(same).join(""));
    sent = now;
  };
  field.onkeydown = ({ key }) => {
    if (key === "Backspace" && !field.value) type(DELETE);
  };
  typing.onsubmit = (event) => {
    event.preventDefault();
    press("\r");
  };

  function showTyping(isShown) {
    typing.hidden = !isShown;
    clearField();
    if (isShown) field.focus();
    else focusTerminal();
  }

  byId("toggle-typing").onclick = () => showTyping(typing.hidden);
  keypad.hidden = !(preference("keypad") ?? isTouchScreen);
  byId("toggle-keypad").onclick = () => {
    keypad.hidden = !keypad.hidden;
    setPreference("keypad", !keypad.hidden);
    showTyping(false);
  };
}
