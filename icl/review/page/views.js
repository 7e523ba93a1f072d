// The elements that show an item. Users' text enters them only as text nodes.
const PREVIEW_COLUMNS = 6, PREVIEW_CHARACTERS = 160;
const BOOKKEEPING_COLUMNS = ["row", "line", "path", "given", "label_column", "fingerprint"];
const isImage = (index) => typeof content.renderings[index] === "string";

function createElement(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function createPair(term, value) {
  return createElement("div", {}, createElement("dt", {}, term), createElement("dd", {}, value || "–"));
}

function describeItem(index) {
  const ids = Object.entries(getRecord(index)).filter(([name]) => !BOOKKEEPING_COLUMNS.includes(name));
  return [content.names[index], ...ids.map((pair) => pair.join(" "))].join(", ");
}

function createPreview(index) {
  const rendering = content.renderings[index];
  if (isImage(index)) return createElement("img", { src: rendering, alt: content.names[index] });
  const shorten = (text) => (text.length > PREVIEW_CHARACTERS ? `${text.slice(0, PREVIEW_CHARACTERS)}… (cut)` : text);
  const pairs = rendering.slice(0, PREVIEW_COLUMNS).map((cell, position) => createPair(content.columns[position], shorten(cell)));
  return createElement("dl", { className: "cells" }, ...pairs);
}

function getVerdictName(item, verdict) {
  if (!verdict) return "";
  if (!verdict.label) return verdict.action === REMOVE ? "remove" : "unsure";
  return verdict.label === item.given ? "reject" : verdict.label === item.suggested ? "accept" : "correct";
}

// Each button's `data-action` names an entry of ITEM_ACTIONS.
function createActionButtons(item) {
  const selected = getVerdictName(item, verdicts.get(item.index));
  const buttons = [
    ["accept", "Accept", "The suggestion is right (A)"],
    ["reject", "Reject", "The given label is right (R)"],
    ["correct", "Correct…", "Another class is right (C)"],
    ["unsure", "Not sure", "Leave it as it is (N)"],
    ["remove", "Remove", "It does not belong in the data (X)"],
  ].map(([action, text, title]) => {
    const button = createElement("button", { title, ariaPressed: String(action === selected) }, text);
    button.dataset.action = action;
    return button;
  });
  return createElement("div", { className: "actions" }, ...buttons);
}

function createCard(item, isCurrent) {
  const verdict = verdicts.get(item.index);
  const verdictName = getVerdictName(item, verdict);
  const hiddenCount = content.columns.length - PREVIEW_COLUMNS;
  const detailsText = isImage(item.index) ? "Enlarge and compare" : hiddenCount > 0 ? `${hiddenCount} more columns, and similar rows` : "Whole row, and similar rows";
  const detailsButton = createElement("button", { className: "link" }, detailsText);
  const preview = createPreview(item.index);
  detailsButton.dataset.action = "details";
  if (isImage(item.index)) preview.dataset.action = "details";
  const probability = `${Math.min(Math.round(100 * item.pWrong), 99)}% wrong`;
  return createElement("article", { className: `${verdictName} ${isCurrent ? "current" : ""}` },
    createElement("div", { className: "name" }, createElement("span", {}, describeItem(item.index)), createElement("span", {}, probability)),
    createElement("div", { className: "preview" }, preview, detailsButton),
    createElement("dl", { className: "labels" }, createPair("labelled", item.given),
      verdictName === "correct" ? createPair("corrected to", verdict.label) : createPair("looks like", item.suggested)),
    createActionButtons(item));
}

function createComparison(item) {
  const titles = [`Most similar, labelled ${item.given}`, `Most similar, labelled ${item.suggested}`];
  const groups = [["This item", [item.index]], ...item.near.map((indices, side) => [titles[side], indices])].filter(([, indices]) => indices.length);
  if (isImage(item.index)) {
    const createFigure = (index) => createElement("figure", {}, createPreview(index), createElement("figcaption", {}, content.names[index]));
    const sections = groups.map(([title, indices]) => createElement("section", {}, createElement("h3", {}, title), ...indices.map(createFigure)));
    return createElement("div", { className: "figures" }, ...sections);
  }
  const indices = groups.flatMap(([, members]) => members);
  const createRow = (title, cells) => createElement("tr", {}, createElement("th", {}, title), ...cells.map((cell) => createElement("td", {}, cell || "–")));
  const header = createElement("tr", {}, createElement("td"), ...groups.map(([title, members]) => createElement("th", { colSpan: members.length }, title)));
  const rows = content.columns.map((name, position) => createRow(name, indices.map((index) => content.renderings[index][position])));
  return createElement("div", { className: "comparison" }, createElement("table", {}, header, createRow("where", indices.map((index) => content.names[index])), ...rows));
}
