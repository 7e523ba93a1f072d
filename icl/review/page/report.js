// Filtering, paging and the reviewer's input.
const PAGE_SIZE = 60;
const getById = (id) => document.getElementById(id);
const undoStack = [];
let matchingItems = [], visibleItems = [], currentPosition = 0;

const ITEM_ACTIONS = {
  accept: (item) => applyVerdict(item, createLabelVerdict(item.suggested)),
  reject: (item) => applyVerdict(item, createLabelVerdict(item.given)),
  unsure: (item) => applyVerdict(item, { label: "", action: NOT_SURE }),
  remove: (item) => applyVerdict(item, { label: "", action: REMOVE }),
  correct: openClassDialog,
  details: openDetails,
};
const KEY_ACTIONS = { a: "accept", r: "reject", c: "correct", n: "unsure", x: "remove", d: "details" };

function filterItems() {
  const [given, suggested] = ["given", "suggested"].map((id) => content.classes[getById(id).value]);
  const query = getById("search").value.trim().toLowerCase();
  const getText = (item) => (item.text ??= [describeItem(item.index), item.given, item.suggested, isImage(item.index) ? "" : content.renderings[item.index]].flat().join("\n").toLowerCase());
  matchingItems = content.items.filter((item) =>
    (given ?? item.given) === item.given && (suggested ?? item.suggested) === item.suggested && (!query || getText(item).includes(query)));
  visibleItems = getById("hide").checked ? matchingItems.filter((item) => !verdicts.has(item.index)) : matchingItems;
}

function renderItems(scroll) {
  currentPosition = Math.max(Math.min(currentPosition, visibleItems.length - 1), 0);
  const start = currentPosition - (currentPosition % PAGE_SIZE);
  const cards = visibleItems.slice(start, start + PAGE_SIZE).map((item, offset) => createCard(item, start + offset === currentPosition));
  getById("items").replaceChildren(...(cards.length ? cards : [createElement("p", {}, "No flagged items to show.")]));
  const reviewedCount = matchingItems.filter((item) => verdicts.has(item.index)).length;
  getById("progress").textContent = `${reviewedCount.toLocaleString()} of ${matchingItems.length.toLocaleString()} reviewed`
    + (matchingItems.length < content.items.length ? " in this filter" : "")
    + (hasUnsavedVerdicts ? ". This browser cannot save them: download before you close the page." : "");
  getById("page").textContent = `${start / PAGE_SIZE + 1} / ${Math.max(Math.ceil(visibleItems.length / PAGE_SIZE), 1)}`;
  getById("previous").disabled = start === 0;
  getById("next").disabled = start + PAGE_SIZE >= visibleItems.length;
  getById("undo").disabled = !undoStack.length;
  if (scroll) cards[currentPosition - start]?.scrollIntoView({ block: "nearest" });
}

function moveSelection(offset) {
  currentPosition += offset;
  renderItems(true);
}

function applyVerdict(item, verdict) {
  undoStack.push([item, verdicts.get(item.index)]);
  storeVerdict(item.index, verdict);
  filterItems();
  moveSelection(visibleItems.includes(item) ? visibleItems.indexOf(item) + 1 - currentPosition : 0);
}

function undoVerdict() {
  if (!undoStack.length) return;
  const [item, verdict] = undoStack.pop();
  storeVerdict(item.index, verdict);
  filterItems();
  moveSelection(visibleItems.includes(item) ? visibleItems.indexOf(item) - currentPosition : 0);
}

function openDetails(item) {
  getById("details-title").textContent = `${describeItem(item.index)}: labelled ${item.given}, looks like ${item.suggested}`;
  getById("details-body").replaceChildren(createComparison(item));
  getById("details").showModal();
}

function openClassDialog(item) {
  const dialog = getById("correct"), input = getById("choice");
  const normalize = (name) => name.trim().toLowerCase();
  const chooseClass = (name) => { dialog.close(); applyVerdict(item, createLabelVerdict(name)); };
  const findClasses = () => listClasses().filter((name) => normalize(name).includes(normalize(input.value)));
  const findExactClass = () => listClasses().find((name) => name === input.value.trim()) ?? listClasses().find((name) => normalize(name) === normalize(input.value));
  const createChoice = (name, text) => createElement("button", { type: "button", onclick: () => chooseClass(name) }, text);
  input.oninput = () => {
    const newName = input.value.trim();
    const addition = newName && !findExactClass() ? [createChoice(newName, `Add the new class “${newName}”`)] : [];
    getById("choices").replaceChildren(...findClasses().map((name) => createChoice(name, name)), ...addition);
  };
  dialog.onsubmit = (event) => {
    event.preventDefault(); // Enter selects an existing class only, so that a typing error adds none
    const name = findExactClass() ?? (findClasses().length === 1 ? findClasses()[0] : undefined);
    if (name !== undefined) chooseClass(name);
  };
  getById("correct-title").textContent = `The right class of ${describeItem(item.index)}, labelled ${item.given}`;
  getById("correct-item").replaceChildren(createPreview(item.index));
  input.value = "";
  input.oninput();
  dialog.showModal();
}

function handleCardClick(event) {
  const card = event.target.closest("article");
  if (!card) return;
  getById("items").querySelector(".current")?.classList.remove("current");
  card.classList.add("current");
  currentPosition += [...getById("items").children].indexOf(card) - (currentPosition % PAGE_SIZE);
  ITEM_ACTIONS[event.target.dataset.action]?.(visibleItems[currentPosition]);
}

function handleKey(event) {
  const isTyping = event.target.matches?.("select, #search");
  if (document.querySelector("dialog[open]") || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase(), item = visibleItems[currentPosition];
  const columnCount = getComputedStyle(getById("items")).gridTemplateColumns.split(" ").length;
  const offset = { arrowright: 1, arrowleft: -1, arrowdown: columnCount, arrowup: -columnCount }[key];
  if (!offset && key !== "u" && !(item && KEY_ACTIONS[key])) return;
  event.preventDefault();
  if (offset) return moveSelection(offset);
  if (event.repeat) return; // a held key must not pass verdicts on unseen items
  if (key === "u") return undoVerdict();
  const bounds = getById("items").querySelector(".current").getBoundingClientRect();
  const isOnScreen = bounds.bottom > 0 && bounds.top < document.querySelector("nav").getBoundingClientRect().top;
  isOnScreen ? ITEM_ACTIONS[KEY_ACTIONS[key]](item) : moveSelection(0);
}

// The address holds the class filters, so that links and Back change the boxes and the list together.
function readFilters(scroll) {
  const parameters = new URLSearchParams(location.hash.slice(1));
  for (const id of ["given", "suggested"]) {
    getById(id).value = parameters.get(id) ?? "";
    if (getById(id).selectedIndex < 0) getById(id).value = "";
  }
  restartList(scroll);
}

function restartList(scroll) {
  filterItems();
  currentPosition = Math.max(visibleItems.findIndex((item) => !verdicts.has(item.index)), 0);
  renderItems(scroll);
}

for (const id of ["given", "suggested"]) {
  const groups = Map.groupBy(content.items, (item) => item[id]);
  const options = content.classes.flatMap((name, index) => (groups.has(name) ? [new Option(`${name} (${groups.get(name).length})`, index)] : []));
  getById(id).append(...options);
  getById(id).onchange = (event) => {
    event.target.blur();
    history.pushState(null, "", `#given=${getById("given").value}&suggested=${getById("suggested").value}`);
    readFilters(true);
  };
}
for (const button of document.querySelectorAll(".close")) button.onclick = () => button.closest("dialog").close();
getById("items").classList.toggle("rows", content.columns.length > 0);
getById("items").onclick = handleCardClick;
getById("filters").onsubmit = (event) => { event.preventDefault(); getById("search").blur(); };
getById("search").oninput = getById("hide").onchange = () => restartList(false);
getById("previous").onclick = () => moveSelection(-PAGE_SIZE - (currentPosition % PAGE_SIZE));
getById("next").onclick = () => moveSelection(PAGE_SIZE - (currentPosition % PAGE_SIZE));
getById("undo").onclick = undoVerdict;
getById("download").onclick = () => { downloadVerdicts(); renderItems(false); };
// After the first click of a double click, another item's button may be under the pointer.
addEventListener("click", (event) => { if (event.detail > 1 && !event.target.closest("nav")) event.stopPropagation(); }, true);
addEventListener("keydown", handleKey);
addEventListener("hashchange", () => readFilters(true));
addEventListener("pageshow", (event) => { if (event.persisted) readFilters(false); });
addEventListener("storage", () => { loadVerdicts(); filterItems(); renderItems(false); }); // another tab
addEventListener("beforeunload", (event) => { if (hasUnsavedVerdicts) event.preventDefault(); });
loadVerdicts();
readFilters(false);
if (currentPosition > 0) renderItems(true);
