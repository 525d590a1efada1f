// The differential flame graph. Only frames wide enough to see become elements.

const ROW_PIXELS = 20;
const LEAST_PIXELS = 2;
const LETTER_PIXELS = 7.3;
const MOST_ELEMENTS = 8000;
// "pkg.(*Type).", "ns::Class::" and the like, but not the "libc." of "libc.so.6".
const QUALIFIERS = /^(([\w$]+|\(\*?\w+\))(\.|::))+(?=[A-Za-z_<~][\w<]{2})/;
const COLOUR_STEPS = [3, 10, 25, 50];

// What a frame's width stands for. "both" keeps frames that vanished, and new ones, in sight.
const WIDTHS = {
  both: (before, after) => (Math.abs(before) + Math.abs(after)) / 2,
  before: (before) => Math.abs(before),
  after: (before, after) => Math.abs(after),
  change: (before, after) => Math.abs(differenceOf({ before, after })),
};

// Each frame comes before its callees. `rest` is what its listed callees do not account for.
function readFrames(numbers) {
  const frames = [];
  const path = [];
  for (let at = 0; at < numbers.length; at += 6) {
    const [depth, position, before, after, selfBefore, selfAfter] = numbers.slice(at, at + 6);
    const caller = path[depth - 1];
    const frame = {
      depth, caller, before, after, callees: [],
      size: NaN, isMatch: false, inMatch: false, leadsToMatch: false,
      fn: depth ? functions[position] : { name: "all", verdict: "unclear" },
      self: { before: selfBefore, after: selfAfter },
      rest: { before, after },
    };
    if (caller) {
      caller.callees.push(frame);
      caller.rest.before -= before;
      caller.rest.after -= after;
    }
    frames.push((path[depth] = frame));
  }
  return frames;
}

function presenceOf({ before, after }) {
  if ((before === 0) === (after === 0)) return "";
  return before === 0 ? "new" : "gone";
}

function colourOf(frame) {
  const percent = percentOf(frame);
  const step = COLOUR_STEPS.filter((least) => Math.abs(percent) >= least).length;
  return presenceOf(frame) || (step ? (percent > 0 ? "up" : "down") + step : "");
}

// A verdict is about a function as a whole, so it marks only frames that moved the same way.
function verdictOf(frame) {
  const { verdict, flat } = frame.fn;
  if (verdict === "unclear") return verdict;
  const difference = differenceOf(flat.verdict === "unclear" ? frame : frame.self);
  return difference * (verdict === "regressed" ? 1 : -1) > 0 ? verdict : "unclear";
}

// Names in one program tend to start alike, so a label that is too long loses its package first.
function labelOf(frame, pixels) {
  const room = Math.floor((pixels - 5) / LETTER_PIXELS);
  if (room < 3) return "";
  const mark = MARKS[verdictOf(frame)];
  const percent = colourOf(frame) ? `  ${formatPercent(frame, presenceOf(frame))}` : "";
  let name = frame.fn.name;
  if (mark.length + name.length + percent.length > room)
    name = name.replace(/^[\w.@~/-]*\/(?=.)/, "");
  if (mark.length + name.length > room) name = name.replace(QUALIFIERS, "");
  return mark + name + (mark.length + name.length + percent.length > room ? "" : percent);
}

class FlameGraph {
  constructor() {
    this.element = byId("graph");
    this.frames = readFrames(data.frames);
    this.root = this.focus = this.cursor = this.frames[0];
    this.drawn = new Map();
    this.matches = null;
    this.fade = false;
    this.listen();
  }

  listen() {
    const frameAt = (event) => event.target.frame;
    this.element.addEventListener("click", (event) => frameAt(event) && this.zoom(frameAt(event)));
    this.element.addEventListener("mousemove", (event) =>
      this.describe(frameAt(event), event.clientX, event.clientY));
    this.element.addEventListener("mouseleave", () => this.describe(null));
    this.element.addEventListener("blur", () => this.describe(null));
    this.element.addEventListener("keydown", (event) => this.onKey(event));
    addEventListener("resize", () => this.draw());
  }

  setWidth(name) {
    const widthOf = WIDTHS[name];
    for (const frame of this.frames) frame.size = widthOf(frame.rest.before, frame.rest.after);
    for (let i = this.frames.length - 1; i > 0; i--)
      this.frames[i].caller.size += this.frames[i].size;
    while (this.focus.caller && !(this.focus.size > 0)) this.focus = this.focus.caller;
    this.draw();
  }

  // `matches` tells the functions to light up, or is null. Returns the sum of their frames.
  highlight(matches) {
    this.matches = matches;
    const sum = { before: 0, after: 0 };
    for (const frame of this.frames) {
      frame.isMatch = frame.leadsToMatch = Boolean(matches && frame.caller && matches(frame.fn));
      frame.inMatch = frame.isMatch || Boolean(frame.caller?.inMatch);
      if (frame.isMatch && !frame.caller.inMatch) {
        sum.before += frame.before;
        sum.after += frame.after;
      }
    }
    for (let i = this.frames.length - 1; i > 0; i--)
      this.frames[i].caller.leadsToMatch ||= this.frames[i].leadsToMatch;
    this.draw();
    return sum;
  }

  // Zooms only as far as it takes to read the frame in which a function changed most.
  reveal(fn) {
    const moved = (frame) => Math.abs(differenceOf(frame));
    let best = null;
    for (const frame of this.frames)
      if (frame.fn === fn && frame.size > 0 && (!best || moved(frame) > moved(best))) best = frame;
    let focus = best ?? this.root;
    while (focus.caller && focus.caller.size < best.size * 12) focus = focus.caller;
    this.zoom(focus);
    this.drawn.get(best)?.scrollIntoView({ block: "nearest" });
  }

  zoom(frame) {
    this.focus = this.cursor = frame;
    this.describe(null);
    this.draw();
  }

  place(parent, frame, left, width, pixels) {
    const verdict = verdictOf(frame);
    const classes = ["frame", colourOf(frame)];
    if (verdict !== "unclear") classes.push("significant");
    else if (this.fade) classes.push("noise");
    if (frame.depth < this.focus.depth) classes.push("ancestor");
    if (frame.isMatch) classes.push("match");
    else if (this.matches && !frame.leadsToMatch && !frame.inMatch) classes.push("missed");

    const element = add(parent, "div", classes.join(" "), labelOf(frame, width * pixels));
    element.style.cssText =
      `left:${left * 100}%;width:${width * 100}%;top:${frame.depth * ROW_PIXELS}px`;
    element.frame = frame;
    this.drawn.set(frame, element);
  }

  draw() {
    const pixels = this.element.clientWidth || 1200;
    const fragment = document.createDocumentFragment();
    this.drawn.clear();
    for (let frame = this.focus.caller; frame; frame = frame.caller)
      this.place(fragment, frame, 0, 1, pixels);

    // Row by row, so that a graph with too many frames loses its deepest.
    const queue = [[this.focus, 0, 1]];
    for (const [frame, left, width] of queue) {
      this.place(fragment, frame, left, width, pixels);
      let next = left;
      for (const callee of frame.callees) {
        const share = callee.size / this.focus.size;
        if (share * pixels >= LEAST_PIXELS && queue.length < MOST_ELEMENTS)
          queue.push([callee, next, share]);
        next += share;
      }
    }
    this.element.style.height = `${(queue.at(-1)[0].depth + 1) * ROW_PIXELS}px`;
    this.element.replaceChildren(fragment);
    this.moveCursor(this.drawn.has(this.cursor) ? this.cursor : this.focus);
    byId("reset").disabled = this.focus === this.root;
  }

  moveCursor(frame) {
    this.drawn.get(this.cursor)?.classList.remove("cursor");
    this.cursor = frame;
    this.drawn.get(frame).classList.add("cursor");
  }

  onKey(event) {
    const row = [...this.drawn.keys()].filter((frame) => frame.depth === this.cursor.depth);
    const callees = this.cursor.callees.filter((frame) => this.drawn.has(frame));
    const moves = {
      ArrowUp: this.cursor.caller,
      ArrowDown: callees.sort((a, b) => b.size - a.size)[0],
      ArrowLeft: row[row.indexOf(this.cursor) - 1],
      ArrowRight: row[row.indexOf(this.cursor) + 1],
      Enter: this.cursor,
    };
    if (!(event.key in moves)) return;
    event.preventDefault();
    if (event.key === "Enter") this.zoom(this.cursor);
    this.moveCursor(moves[event.key] ?? this.cursor);
    const element = this.drawn.get(this.cursor);
    element.scrollIntoView({ block: "nearest" });
    const box = element.getBoundingClientRect();
    this.describe(this.cursor, box.left, box.bottom);
  }

  describe(frame, x, y) {
    const tooltip = byId("tooltip");
    tooltip.hidden = !frame;
    if (!frame) return;
    if (frame !== this.described) fillTooltip(tooltip, (this.described = frame));
    tooltip.style.cssText = "left:0;top:0";
    const { width, height } = tooltip.getBoundingClientRect();
    const left = Math.min(x + 14, document.documentElement.clientWidth - width - 8);
    const top = y + 18 + height > innerHeight ? y - height - 10 : y + 18;
    tooltip.style.cssText = `left:${Math.max(left, 0)}px;top:${Math.max(top, 0)}px`;
  }
}

function fillTooltip(tooltip, frame) {
  tooltip.replaceChildren();
  add(tooltip, "div", "name", frame.fn.name);
  const table = add(tooltip, "table");
  const heading = add(table, "tr");
  for (const text of ["", "Before", "After", "Change", ""]) add(heading, "th", "", text);
  const addRow = (label, change, presence) => {
    const row = add(table, "tr");
    add(row, "th", "", label);
    const cells = [formatLevel(change.before), formatLevel(change.after),
                   formatDifference(differenceOf(change)), formatPercent(change, presence)];
    for (const text of cells) add(row, "td", "", text);
  };
  addRow("Here, with callees", frame, presenceOf(frame));
  addRow("Here, itself", frame.self, presenceOf(frame));
  const { flat, cum, presence } = frame.fn;
  if (!flat) return;
  addRow("Everywhere, cum", cum, presence);
  addRow("Everywhere, flat", flat, presence);
  const [measure, change] = flat.verdict !== "unclear" ? ["Flat", flat] : ["Cum", cum];
  if (data.judged && change.p !== null)
    add(tooltip, "p", change.verdict, `${MARKS[change.verdict]}${measure} ${change.verdict}: ` +
        `${formatInterval(change)}, adjusted p ${formatP(change)}`);
}
