// The largest cost·x with A x = b and x ≥ 0, for b ≥ 0: two phases, with Bland's rule.
export function maximise(cost, A, b) {
  const n = cost.length, tiny = 1e-10;
  const rows = A.map((row, i) => [...row, b[i]]);
  const basis = rows.map((_, i) => n + i); // numbers from n up are the artificial variables
  function pivot(i, j) {
    const pivotRow = (rows[i] = rows[i].map((x) => x / rows[i][j]));
    rows.forEach((row, k) => {
      if (k !== i) rows[k] = row.map((x, c) => x - row[j] * pivotRow[c]);
    });
    basis[i] = j;
  }
  function climb(worth) {
    const value = (j) => rows.reduce((total, row, i) => total + worth(basis[i]) * row[j], 0);
    for (let step = 0; step < 5000; step++) {
      const j = cost.findIndex((_, c) => worth(c) - value(c) > tiny && rows.some((r) => r[c] > 1e-9));
      if (j < 0) break;
      let best = -1;
      rows.forEach((row, i) => {
        if (row[j] <= 1e-9) return;
        const lead = best < 0 ? -1 : row[n] / row[j] - rows[best][n] / rows[best][j];
        if (lead < -1e-13 || (lead < 1e-13 && basis[i] < basis[best])) best = i;
      });
      pivot(best, j);
    }
    return value(n);
  }
  climb((j) => (j < n ? 0 : -1));
  rows.forEach((_, i) => {
    const j = basis[i] < n ? -1 : cost.findIndex((__, c) => Math.abs(rows[i][c]) > 1e-7);
    if (j >= 0) pivot(i, j);
  });
  return climb((j) => cost[j] ?? 0);
}
