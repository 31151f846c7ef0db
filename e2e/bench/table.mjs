// The side-by-side figures, as a Markdown table.

const searches = (history) => Object.values(history.search);

/** Label, workload, unit, the figure, the ratio aimed at, and whether Ambit's answer was right. */
const ROWS = [
  ["Start to a session list", "start", "ms", (r) => r.restartMedian.listMs, 20],
  ["Idle memory (PSS)", "start", "MiB", (r) => r.idlePssMiB, 10],
  ["New session to the model's first request", "create", "ms", (r) => r.warmMedian.toModelMs, 4],
  ["Server CPU, one reply of 20,000 chunks", "stream", "ms", (r) => r.cpuMs, 2, (r) => r.intact],
  ["Bytes to a listener for that reply", "stream", "kB", (r) => r.sseBytes / 1000, 6],
  ["Server CPU, 50 file reads in one turn", "tools", "ms", (r) => r.cpuMs, 3, (r) => r.filesRead === 50],
  ["50 sessions streaming: CPU", "concurrent", "ms", (r) => r.cpuMs, 4, (r) => r.completeOf50 === 50],
  ["50 sessions streaming: peak memory", "concurrent", "MiB", (r) => r.peakPssMiB, 6],
  ["2,000 stored sessions: cold list", "history", "ms", (r) => r.coldList.wallMs, 20, (r) => r.coldList.sessions === 2000],
  ["2,000 stored sessions: search, mean of four", "history", "ms", (r) => searches(r).reduce((sum, s) => sum + s.wallMs, 0) / 4, 10, (r) => searches(r).every((s) => s.found)],
  ["First page load", "pageLoad", "kB", (r) => r.unthrottled.bytesSettled / 1000, 2],
  ["Composer ready, at 10 Mbit/s and a quarter of the CPU", "pageLoad", "ms", (r) => r.throttled.composerMs, 3],
  ["Main-thread CPU while 5,000 chunks stream", "pageStream", "ms", (r) => r.mainThreadCpuMs, 5, (r) => r.finished],
  ["Long tasks in that time", "pageStream", "", (r) => r.longTasks],
  ["Page opens a 5,000-message session", "pageLong", "ms", (r) => r.warmServerMedian.wallMs, 4, (r) => r.warmServerMedian.shown],
];

const figure = (value) => value.toLocaleString("en", { maximumFractionDigits: value < 100 ? 1 : 0 });

export function ratioTable({ ambit, piweb }) {
  const lines = ROWS.filter(([, name]) => ambit[name]).map(([label, name, unit, read, goal, isRight = () => true]) => {
    const failure = ambit[name].error ?? piweb[name].error ?? (isRight(ambit[name]) ? undefined : "Ambit's result is wrong");
    if (failure) return [label, "", "", failure, ""];
    const [ours, theirs] = [read(ambit[name]), read(piweb[name])];
    const amounts = [theirs, ours].map((value) => `${figure(value)} ${unit}`.trim());
    return [label, ...amounts, goal && ours ? `${figure(theirs / ours)}x` : "", goal ? `${goal}x` : "none"];
  });
  return [["Work", "pi-web", "Ambit", "Ratio", "Goal"], ["---", "--:", "--:", "--:", "--:"], ...lines].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}
