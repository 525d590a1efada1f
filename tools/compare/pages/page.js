// The verdict, and the controls that tie the graph and the table together.

const graph = new FlameGraph();
const table = new FunctionTable(pick);

// Plain text matches anywhere in a name, in any case. /Text between slashes/ is a pattern.
function matcherFor(query) {
  if (!query) return null;
  if (/^\/.+\/$/.test(query)) {
    try {
      const pattern = new RegExp(query.slice(1, -1));
      return (fn) => pattern.test(fn.name);
    } catch {
      // A pattern that is still being typed is searched for as text.
    }
  }
  const lower = query.toLowerCase();
  return (fn) => fn.name.toLowerCase().includes(lower);
}

function highlight(matches) {
  const sum = graph.highlight(matches);
  const summary = graph.root.leadsToMatch
    ? `Matching frames: ${formatLevel(sum.before)} → ${formatLevel(sum.after)} ` +
      `(${formatPercent(sum, presenceOf(sum))})`
    : "No frame matches";
  byId("matches").textContent = matches ? summary : "";
}

function search(query) {
  byId("search").value = query;
  const matches = matcherFor(query);
  highlight(matches);
  table.update({ matches });
}

function pick(fn) {
  byId("search").value = fn.name;
  highlight((other) => other === fn);
  byId("graph-window").scrollIntoView({ block: "nearest" });
  graph.reveal(fn);
}

function showVerdict() {
  document.title = `${byId("headline").textContent} – pfa-compare`;
  document.querySelector("header").dataset.verdict = data.verdict;
  const sides = { Before: data.before, After: data.after, Total: data.total };
  for (const [label, text] of Object.entries(sides)) {
    const pair = add(byId("sides"), "div");
    add(pair, "dt", "", label);
    add(pair, "dd", "", text);
  }
  data.findings.forEach((finding, position) => {
    const fn = functions[position];
    const verdict = VERDICTS[finding.verdict];
    const item = add(byId("findings"), "li");
    add(item, "span", verdict, MARKS[verdict]);
    add(item, "button", `name ${verdict}`, fn.name).onclick = () => pick(fn);
    if (finding.caller) add(item, "span", "", ` under ${finding.caller}`);
    add(item, "span", "", `: ${finding.text}`);
    add(item, "div", "name path", finding.path);
  });
  const more = functions.filter((fn) => fn.role === "cause").length - data.findings.length;
  if (more) add(byId("notes"), "p", "", `The table has ${formatNumber(more)} more.`);
  if (data.caveat) add(byId("notes"), "p", "", data.caveat);
  for (const warning of data.warnings) add(byId("warnings"), "li", "", warning);
}

function onKey(event) {
  const searching = event.target === byId("search");
  if (event.key === "/" && !searching) {
    event.preventDefault();
    byId("search").select();
  } else if (event.key === "Escape") {
    if (searching || graph.focus === graph.root) search("");
    else graph.zoom(graph.root);
  }
}

showVerdict();
byId("fade-label").hidden = byId("marks").hidden = !data.judged;
byId("fade").checked = graph.fade = data.judged;
if (data.pruned)
  byId("pruned").textContent = `This page holds the ${formatNumber(graph.frames.length - 1)} ` +
    "heaviest frames. The rest count toward their callers; --focus gives a closer look.";

offerChoice(byId("width"), "both", (name) => graph.setWidth(name));
byId("fade").onchange = ({ target }) => {
  graph.fade = target.checked;
  graph.draw();
};
byId("search").oninput = ({ target }) => search(target.value);
byId("reset").onclick = () => graph.zoom(graph.root);
addEventListener("keydown", onKey);
table.update({});
graph.setWidth("both");
