export function percentile(values, rank) {
  const sorted = values.toSorted((a, b) => a - b);
  return sorted[Math.ceil((sorted.length * rank) / 100) - 1];
}

export function report(title, rows, target, isMet) {
  console.log(`\n${title}`);
  console.table(rows);
  console.log(`Target: ${target}. ${isMet ? "Met" : "MISSED"}.`);
}
