// Show the app's current question as a form that is large enough for a finger.
// tui/classroom/student/browser_controls.py describes the question, and takes the replies.

import { byId, element } from "./common.js";

const NUMBER_KEYS = [..."1234567890.-/%"];
const letterOf = (index) => String.fromCharCode(97 + index);

export class AnswerForm {
  /** `request` sends the app a draft or an answer. `onToggle` is called when the form opens or closes. */
  constructor(request, onToggle) {
    this.request = request;
    this.onToggle = onToggle;
    this.question = null;
    this.isOpen = false;
    this.field = byId("answer-field");
    this.field.oninput = () => this.edit(this.field.value);
    byId("answer").onsubmit = (event) => {
      event.preventDefault();
      this.field.blur();
      request({ answer: { id: this.question.id, text: this.field.value } });
    };
    // If a button took the focus, the keyboard would close and move the button away from the finger.
    byId("answer").onmousedown = (event) => {
      if (event.target.matches("button")) event.preventDefault();
    };
    byId("close-answer").onclick = () => {
      this.field.blur();
      this.toggle(false);
    };
    byId("open-answer").onclick = () => this.toggle(true);

    const key = (label, onclick) => element("button", { type: "button", onclick }, label);
    byId("answer-digits").append(
      ...NUMBER_KEYS.map((label) => key(label, () => this.edit(this.field.value + label))),
      key("del", () => this.edit(this.field.value.slice(0, -1))),
      key("abc", () => this.useKeyboard()),
    );
  }

  /** Show the app's question, or close the form if it is null. */
  show(question) {
    const earlier = this.question;
    this.question = question;
    if (!question) {
      this.field.blur();
      return this.toggle(false);
    }
    const isNew = question.id !== earlier?.id;
    if (isNew) {
      this.field.blur(); // what is being typed was meant for the question before
      this.field.inputMode = question.kind === "number" ? "none" : "text";
      this.field.hidden = question.kind === "choice";
      byId("answer-digits").hidden = question.kind !== "number";
      const button = (text, index) => element("button", { type: "button", onclick: () => this.choose(index) }, text);
      byId("choices").replaceChildren(...question.choices.map(button));
      this.unconfirmed = new Set();
    }
    // The app echoes each draft a moment later, and by then the student may have typed more.
    if (isNew || (question.draft !== earlier.draft && !this.unconfirmed.has(question.draft))) {
      this.field.value = question.draft;
    }
    if (question.draft === this.field.value) this.unconfirmed.clear();
    byId("question").textContent = question.text;
    byId("answer-problem").textContent = question.problem;
    byId("answer-warning").textContent = question.warning;
    byId("open-answer").textContent = question.answer === null ? "Answer" : "Answer again";
    this.showDraft();
    const hasChanged = isNew || question.answer !== earlier.answer || question.sends !== earlier.sends;
    this.toggle(hasChanged ? question.answer === null : this.isOpen);
  }

  toggle(isOpen) {
    this.isOpen = isOpen;
    this.onToggle();
  }

  useKeyboard() {
    this.field.blur();
    this.field.inputMode = "text";
    this.field.focus();
  }

  get chosen() {
    return this.field.value.split(",").map((letter) => letter.trim()).filter(Boolean);
  }

  /** Select a choice. Only the Send button sends it, however often the choice is tapped. */
  choose(index) {
    const letter = letterOf(index);
    const others = this.chosen.filter((other) => other !== letter);
    if (!this.question.several) this.edit(letter);
    else this.edit((this.chosen.includes(letter) ? others : [...others, letter].sort()).join(","));
  }

  edit(text) {
    if (text !== this.field.value) this.field.value = text;
    this.unconfirmed.add(text);
    this.request({ draft: { id: this.question.id, text } });
    this.showDraft();
  }

  showDraft() {
    for (const [index, button] of [...byId("choices").children].entries()) {
      button.setAttribute("aria-pressed", this.chosen.includes(letterOf(index)));
    }
    byId("send-answer").disabled = !this.field.value.trim();
  }
}
