// The terminal on the page: its font, its size, the clipboard and swipes.

import { byId, element, fromBase64, preference, setPreference } from "./common.js";

const FONTS = '"Terminal Text", "Terminal Symbols", monospace';
const CELL_WIDTH = 0.602; // of the font's size
const CELL_HEIGHT = 1.17;
const WANTED = { columns: 80, rows: 24 }; // the font shrinks towards READABLE_PX to give this much room
const NEEDED = { columns: 64, rows: 18 }; // and further to give this, below which the app shows nothing
const LARGEST = { columns: 400, rows: 150 }; // the server draws no more than this
const DEFAULT_PX = 15;
const READABLE_PX = 10;
const SMALLEST_PX = 5;
const LARGEST_PX = 40;
const FOCUS_REPORTS = ["\x1b[I", "\x1b[O"];
const CLIPBOARD_SEQUENCE = 52;
const REDRAW_KEY = "\x0c";
const REDRAW_MS = 400;

export const isTouchScreen = matchMedia("(any-pointer: coarse)").matches;

/** Return whether a key copies, pastes, reloads or the like. In a terminal, Ctrl+C would quit the app. */
function isBrowserKey({ key, ctrlKey, altKey }) {
  return ["F5", "F6", "F11", "F12"].includes(key) || (ctrlKey && !altKey && /^[cvrl]$/i.test(key));
}

export class TerminalView {
  /** Load the fonts. The terminal measures each character once, so it must not draw before they come. */
  static async loadFonts() {
    const faces = ['16px "Terminal Text"', 'bold 16px "Terminal Text"', '16px "Terminal Symbols"'];
    await Promise.allSettled(faces.map((face) => document.fonts.load(face)));
  }

  constructor(onInput, onResize) {
    const { Terminal, FitAddon, Unicode11Addon } = window.xterm;
    this.box = byId("terminal");
    this.zoom = preference("zoom") ?? 0;
    const theme = { background: getComputedStyle(document.body).backgroundColor };
    // The app takes the mouse. Shift then selects text, but on a Mac only Option can, and only with this setting.
    const selecting = { macOptionClickForcesSelection: true };
    this.xterm = new Terminal({ allowProposedApi: true, fontFamily: FONTS, scrollback: 0, theme, ...selecting });
    this.fitter = new FitAddon();
    this.xterm.loadAddon(this.fitter);
    this.xterm.loadAddon(new Unicode11Addon());
    this.xterm.unicode.activeVersion = "11";
    this.xterm.open(this.box);
    // A tap is a click, and must not bring up the device's keyboard: the keypad has a field for that.
    this.xterm.textarea.inputMode = "none";
    // On losing the focus, the app would stop listening to the keypad.
    this.xterm.onData((text) => FOCUS_REPORTS.includes(text) || onInput(text));
    this.fit();
    this.xterm.onResize(() => {
      onResize();
      // A window that shrinks and grows back has lost rows, though the app may never see a change.
      clearTimeout(this.redrawTimer);
      this.redrawTimer = setTimeout(() => onInput(REDRAW_KEY), REDRAW_MS);
    });
    this.xterm.attachCustomKeyEventHandler((event) => !isBrowserKey(event));
    this.xterm.parser.registerOscHandler(CLIPBOARD_SEQUENCE, (data) => this.copy(data));
    this.scrollBySwipes();
    new ResizeObserver(() => this.fit()).observe(this.box);
  }

  get size() {
    return { width: this.xterm.cols, height: this.xterm.rows };
  }

  /** Return the screen's content as lines of text. */
  get text() {
    const buffer = this.xterm.buffer.active;
    const lines = Array.from({ length: buffer.length }, (_, row) => buffer.getLine(row));
    const textOf = (line) => line.translateToString(true, 0, this.xterm.cols);
    return lines.map((line) => (line.isWrapped ? "" : "\n") + textOf(line)).join("");
  }

  /** Change the text's size by a number of steps. Each step is an eighth, and at least a pixel. */
  zoomBy(steps) {
    const pixels = this.xterm.options.fontSize;
    const wanted = pixels + steps * Math.max(1, Math.round(pixels / 8));
    this.zoom += Math.min(Math.max(wanted, SMALLEST_PX), LARGEST_PX) - pixels;
    setPreference("zoom", this.zoom);
    this.fit();
  }

  /** Set the font size, and return the columns and rows that then fit in the box. */
  gridAt(pixels) {
    this.xterm.options.fontSize = pixels;
    return this.fitter.proposeDimensions();
  }

  /** Fill the box. Text that the student has enlarged may overflow it, and the box then scrolls. */
  fit() {
    if (!this.box.clientWidth || !this.box.clientHeight) return; // it is hidden
    const across = this.box.clientWidth / (WANTED.columns * CELL_WIDTH);
    const down = this.box.clientHeight / (WANTED.rows * CELL_HEIGHT);
    const isEnough = ({ cols, rows }) => cols >= NEEDED.columns && rows >= NEEDED.rows;
    let pixels = Math.max(READABLE_PX, Math.floor(Math.min(DEFAULT_PX, across, down)));
    while (pixels > SMALLEST_PX && !isEnough(this.gridAt(pixels))) pixels--;
    const room = this.gridAt(Math.max(pixels + this.zoom, SMALLEST_PX));
    const within = (count, least, most) => Math.min(Math.max(count, least), most);
    this.xterm.resize(within(room.cols, NEEDED.columns, LARGEST.columns), within(room.rows, NEEDED.rows, LARGEST.rows));
    this.box.classList.toggle("overflows", !isEnough(room));
    document.body.style.setProperty("--zoom", `${Math.max(this.zoom, 0)}px`);
  }

  /** Put the app's text on the clipboard. Without HTTPS a browser offers only execCommand. */
  copy(data) {
    const encoded = data.slice(data.indexOf(";") + 1);
    if (!/^[\w+/=]+$/.test(encoded)) return true; // a request to read the clipboard, which is ignored
    const text = new TextDecoder().decode(fromBase64(encoded));
    if (navigator.clipboard) {
      navigator.clipboard.writeText(text).catch(() => {});
      return true;
    }
    const field = element("textarea", { value: text, readOnly: true });
    document.body.append(field);
    field.select();
    document.execCommand("copy");
    field.remove();
    this.xterm.focus();
    return true;
  }

  /** Return whether the box itself can scroll with a finger that has moved these pixels right and down. */
  canPan(right, down) {
    const { scrollTop, scrollHeight, clientHeight, scrollWidth, clientWidth, classList } = this.box;
    if (!classList.contains("overflows")) return false;
    if (Math.abs(right) > Math.abs(down)) return scrollWidth > clientWidth;
    return down > 0 ? scrollTop > 0 : scrollTop + clientHeight < scrollHeight - 1;
  }

  /** Turn a finger's movement up or down into turns of the wheel, one for every two rows. */
  scrollBySwipes() {
    let last, isPanning;
    const begin = ({ touches }) => ([last, isPanning] = [touches[0], undefined]);
    const follow = (event) => {
      const { touches, target } = event;
      if (touches.length > 1 || visualViewport.scale > 1) return; // pinching, or moving about a magnified page
      const { clientX, clientY } = touches[0];
      isPanning ??= this.canPan(clientX - last.clientX, clientY - last.clientY);
      if (isPanning) return;
      event.preventDefault(); // or the browser would glide on, and take the next tap only to stop that
      if (Math.abs(last.clientY - clientY) < 2 * CELL_HEIGHT * this.xterm.options.fontSize) return;
      // With Alt held, the app lets the wheel scroll, but not change a parameter or move the cursor.
      const turn = { deltaY: Math.sign(last.clientY - clientY), deltaMode: WheelEvent.DOM_DELTA_LINE, altKey: true };
      target.dispatchEvent(new WheelEvent("wheel", { ...turn, clientX, clientY, bubbles: true }));
      last = touches[0];
    };
    this.box.addEventListener("touchstart", begin, { passive: true });
    this.box.addEventListener("touchmove", follow, { passive: false });
  }
}
