"use strict";
// The comparison's data, and its figures in human units. Text from profiles reaches the page only
// through textContent, never as markup.

const data = JSON.parse(document.getElementById("data").textContent);

// These follow the enumerations in profile_compare.h.
const VERDICTS = ["unclear", "regressed", "improved"];
const ROLES = ["none", "cause", "caller", "ancestor"];
const PRESENCES = ["", "new", "gone"];
const UNITS = [
  null,
  { step: 1000, names: ["ns", "µs", "ms", "s"] },
  { step: 1024, names: ["B", "KiB", "MiB", "GiB", "TiB", "PiB"] },
][data.quantity];
const MARKS = { unclear: "", regressed: "▲ ", improved: "▼ " };

// `adjusted` is the difference at equal machine speed, where that is what was tested.
function changeOf([before, after, low, high, p, verdict, adjusted]) {
  return { before, after, low, high, p, verdict: VERDICTS[verdict], adjusted };
}

// A function that is only in the graph has no `flat` or `cum`.
const functions = data.functions.map(([name, role, presence, flat, cum]) => ({
  name,
  role: ROLES[role ?? 0],
  presence: PRESENCES[presence ?? 0],
  flat: flat && changeOf(flat),
  cum: cum && changeOf(cum),
  verdict: flat ? VERDICTS[flat[5] || cum[5]] : "unclear",
}));

function byId(id) {
  return document.getElementById(id);
}

function add(parent, tag, className = "", text = "") {
  const element = parent.appendChild(document.createElement(tag));
  if (className) element.className = className;
  if (text) element.textContent = text;
  return element;
}

// Not Intl.NumberFormat, whose set-up is a tenth of a large page's opening time.
function formatNumber(value) {
  if (value < 100) return String(Number(value.toPrecision(3)));
  return value.toFixed(0).replace(/\B(?=(\d{3})+$)/g, ",");
}

function formatMagnitude(value, shareSuffix) {
  if (data.basis === "share") return formatNumber(value * 100) + shareSuffix;
  const per = data.basis === "rate" ? "/s" : "";
  if (!UNITS || value === 0) return formatNumber(value) + per;
  let scaled = value * data.unit_size;
  let unit = 0;
  for (; scaled >= UNITS.step - 0.5 && unit < UNITS.names.length - 1; unit++) scaled /= UNITS.step;
  return `${formatNumber(scaled)} ${UNITS.names[unit]}${per}`;
}

function signOf(value) {
  return value < 0 ? "−" : value > 0 ? "+" : "";
}

function formatLevel(value) {
  return (value < 0 ? "−" : "") + formatMagnitude(Math.abs(value), "%");
}

function formatDifference(value) {
  return signOf(value) + formatMagnitude(Math.abs(value), " pt");
}

// Sums of equal values in another order differ in their last digits, which is no change.
function differenceOf({ before, after }) {
  return Math.abs(after - before) > 1e-12 * Math.abs(before) ? after - before : 0;
}

function percentOf(change) {
  const difference = differenceOf(change);
  return difference === 0 ? 0 : (100 * difference) / Math.abs(change.before);
}

function formatPercent(change, presence) {
  if (change.before === 0 && change.after === 0) return "";
  if (presence) return presence;
  const percent = percentOf(change);
  if (!Number.isFinite(percent)) return "from 0";
  const size = Math.abs(percent);
  return `${signOf(percent)}${size.toFixed(size < 99.95 ? 1 : 0)}%`;
}

function formatInterval({ low, high, adjusted }) {
  if (low === null) return "";
  const interval = `${formatDifference(low)} to ${formatDifference(high)}`;
  return adjusted === undefined ? interval : `${interval} at equal speed`;
}

function formatP({ p }) {
  return p === null ? "" : p < 0.001 ? "<0.001" : p.toFixed(p < 0.1 ? 3 : 2);
}

// Makes a group of buttons act as one choice.
function offerChoice(group, initial, choose) {
  const press = (value) => {
    for (const button of group.querySelectorAll("button"))
      button.setAttribute("aria-pressed", button.value === value);
  };
  press(initial);
  group.addEventListener("click", ({ target }) => {
    if (!target.value) return;
    press(target.value);
    choose(target.value);
  });
}
