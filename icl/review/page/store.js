// Verdicts, by item index: {label, action}. Any local page can read localStorage, so it holds only hashes,
// and the names of classes that the reviewer adds.
const STORAGE_PREFIX = "icl-verdict:";
const NEW_CLASS = "new class", NOT_SURE = "not sure", REMOVE = "remove";
const verdicts = new Map();
let hasUnsavedVerdicts = false;

function loadVerdicts() {
  verdicts.clear();
  for (const [index, key] of Object.entries(content.keys)) {
    const earlier = content.earlier[index];
    // A verdict from the files is final, unless it was "not sure".
    const verdict = earlier && earlier.action !== NOT_SURE ? earlier : readStoredVerdict(key) ?? earlier;
    if (verdict) verdicts.set(Number(index), verdict);
  }
}

function readStoredVerdict(key) {
  try {
    const stored = JSON.parse(localStorage.getItem(STORAGE_PREFIX + key));
    if (!stored?.classKey) return stored && (stored.label ? createLabelVerdict(stored.label) : stored);
    const label = content.classes[content.classKeys.indexOf(stored.classKey)];
    return label === undefined ? null : createLabelVerdict(label);
  } catch {
    return null;
  }
}

function storeVerdict(index, verdict) {
  verdict ? verdicts.set(index, verdict) : verdicts.delete(index);
  const key = STORAGE_PREFIX + content.keys[index];
  const classKey = content.classKeys[content.classes.indexOf(verdict?.label)];
  try {
    verdict ? localStorage.setItem(key, JSON.stringify(classKey ? { classKey } : verdict)) : localStorage.removeItem(key);
  } catch {
    hasUnsavedVerdicts = true;
  }
}

function createLabelVerdict(label) {
  const exists = content.classes.includes(label) && !content.newClasses.includes(label);
  return { label, action: exists ? "" : NEW_CLASS };
}

function listClasses() {
  return [...new Set([...content.classes, ...[...verdicts.values()].map((verdict) => verdict.label).filter(Boolean)])];
}

function getRecord(index) {
  return Object.fromEntries(content.recordColumns.map((name, position) => [name, content.records[index][position]]));
}

// The rule of icl/utils/spreadsheet.py: a spreadsheet must not take a cell for a formula.
const formatCsvCell = (text = "") => `"${(/^(?!-\d+(\.\d+)?$)\s*[=+\-@]/.test(text) ? "'" : "") + text.replaceAll('"', '""')}"`;

function downloadVerdicts() {
  // Earlier rounds are included, so that one file holds all the work.
  const rows = [...[...verdicts].map(([index, verdict]) => ({ ...getRecord(index), ...verdict })), ...content.unmatched];
  const columns = content.recordColumns.toSpliced(content.recordColumns.indexOf("given") + 1, 0, "label", "action", "original");
  const lines = [columns, ...rows.map((row) => columns.map((name) => row[name]))].map((cells) => cells.map(formatCsvCell).join(","));
  const file = new Blob([`\ufeff${lines.join("\r\n")}\r\n`], { type: "text/csv" });
  createElement("a", { href: URL.createObjectURL(file), download: "verdicts.csv" }).click();
  hasUnsavedVerdicts = false;
}
