// The controls of a touch screen: the keys, the field that types text, and the form for an answer.

import { AnswerForm } from "./answer.js";
import { byId, element, preference, setPreference } from "./common.js";
import { KEYS } from "./keys.js";
import { isTouchScreen } from "./terminal.js";

const USUAL_KEYS = ["esc", "←", "↑", "↓", "→", "enter", "space", "del", "[", "]", ",", ".", "a", "?"];
const NUMBER_KEYS = [..."1234567890.-", "del", "esc", "enter"];
const DELETE = "\x7f";

export class Keypad {
  /** `app` has type(text), request(content) and focus(), which gives the terminal the keyboard back. */
  constructor(app) {
    this.app = app;
    this.isShown = preference("keypad") ?? isTouchScreen;
    this.prompt = null; // of the app's dialog that waits for a text, if one is open
    this.field = byId("typing").querySelector("input");
    this.sent = []; // the characters of the field that have been sent to the app
    this.answerForm = new AnswerForm(app.request, () => this.updateLayout());

    const button = (label) => {
      const key = KEYS.find((one) => one.label === label) ?? { help: "", sends: label };
      return element("button", { title: key.help, onclick: () => this.press(key.sends) }, label);
    };
    byId("usual-keys").prepend(...USUAL_KEYS.map(button));
    byId("number-keys").prepend(...NUMBER_KEYS.map(button));
    for (const key of KEYS) {
      const onclick = () => {
        byId("all-keys").close();
        this.press(key.sends);
      };
      byId("key-list").append(element("button", { onclick }, element("kbd", {}, key.label), key.help));
    }
    byId("keypad").onmousedown = (event) => event.preventDefault(); // the focus stays, and with it the keyboard
    byId("open-keys").onclick = () => byId("all-keys").showModal();
    byId("terminal").addEventListener("pointerdown", () => this.clearField());
    for (const toggle of document.querySelectorAll(".toggle-typing")) {
      toggle.onclick = () => this.showField(byId("typing").hidden);
    }
    byId("toggle-keypad").onclick = () => {
      this.isShown = !this.isShown;
      setPreference("keypad", this.isShown);
      app.request({ has_form: this.isShown });
      this.showField(false);
      this.updateLayout();
    };
    this.listenToField();
    this.updateLayout();
  }

  /** Show the prompt or the question that is on the app's screen. */
  show({ prompt, question, has_form }) {
    if (has_form !== this.isShown) this.app.request({ has_form: this.isShown });
    if (prompt === null && this.prompt !== null) this.showField(false);
    this.prompt = prompt;
    byId("prompt").textContent = prompt;
    this.answerForm.show(question);
  }

  updateLayout() {
    const { isOpen, question } = this.answerForm;
    const isAnswering = this.isShown && isOpen && this.prompt === null;
    if (isAnswering && !byId("typing").hidden) this.showField(false);
    byId("answer").hidden = !isAnswering;
    byId("app").classList.toggle("answering", isAnswering);
    byId("keypad").hidden = !this.isShown || isAnswering;
    byId("open-answer").hidden = !question || this.prompt !== null;
    byId("usual-keys").hidden = this.prompt !== null;
    byId("number-keys").hidden = this.prompt === null;
  }

  /** Send keys to the app. A lone q would quit it, so the student is asked first. */
  type(text) {
    if (text !== "q" || this.prompt !== null || confirm("Quit the app?")) this.app.type(text);
  }

  press(text) {
    this.clearField();
    this.type(text);
  }

  clearField() {
    this.field.value = "";
    this.sent = [];
  }

  showField(isShown) {
    byId("typing").hidden = !isShown;
    this.clearField();
    if (isShown) this.field.focus();
    else this.app.focus();
  }

  listenToField() {
    // Phones' keyboards rewrite whole words and report no keys, so the change in the text is what is sent.
    this.field.oninput = () => {
      const now = [...this.field.value];
      let same = 0;
      while (same < this.sent.length && this.sent[same] === now[same]) same++;
      this.type(DELETE.repeat(this.sent.length - same) + now.slice(same).join(""));
      this.sent = now;
    };
    this.field.onkeydown = ({ key }) => {
      if (key === "Backspace" && !this.field.value) this.type(DELETE);
    };
    byId("typing").onsubmit = (event) => {
      event.preventDefault();
      this.press("\r");
    };
  }
}
