// The exact test in the hexagon: the largest stretch t* that has a noncontextual model.
import { dot, range, sum } from "./core.js";
import { CORNERS, hull, sides, toPlane } from "./geometry.js";
import { maximise } from "./simplex.js";

const MAX_STRETCH = 100;

export function largestStretch(behaviours) {
  const points = behaviours.map(toPlane);
  const mean = [0, 1].map((c) => sum(points.map((p) => p[c])) / points.length);
  const centred = (p) => [p[0] - mean[0], p[1] - mean[1]];
  const [ring, corners] = [hull(points.map(centred)), CORNERS.map(centred)];
  const walls = ring.length > 2 ? sides(ring) : [];
  if (!walls.length || walls.some(([offset]) => offset < 1e-6)) {
    // A segment needs two ontic states, so it stretches until it meets the hexagon.
    const limits = sides(corners).flatMap(([offset, ...normal]) =>
      ring.filter((p) => dot(normal, p) < -1e-9).map((p) => offset / -dot(normal, p)));
    return Math.min(MAX_STRETCH, ...limits);
  }
  // An affine μ_j is non-negative on the hull just if it is a non-negative sum of its sides.
  // The nine equations say that Σ_j (1, ξ_j) μ_j(x) = (1, t·x).
  const cells = range(3).flatMap((a) => range(3).map((b) => [a, b]));
  const equations = cells.map(([a, b]) => [
    ...corners.flatMap((corner) => walls.map((wall) => [1, ...corner][a] * wall[b])),
    a === b && a > 0 ? -1 : 0,
  ]);
  const cost = [...Array(6 * walls.length).fill(0), 1];
  return Math.min(MAX_STRETCH, maximise(cost, equations, cells.map(([a, b]) => (a + b ? 0 : 1))));
}
