// With no kernel to run a stub, an exercise whose answer is a value gets a box to type it in.
(function () {
  const TRUTH = { true: true, yes: true, false: false, no: false };

  function term(text) {
    const [, name, digits] = text.trim().match(/^(?:np\.)?(sqrt|√|ln|log)?(.*)$/);
    const value = digits ? Number(digits) : NaN;
    return !name ? value : name.startsWith("l") ? Math.log(value) : Math.sqrt(value);
  }

  function number(text) {
    const [top, bottom = "1", ...rest] = text.replace("−", "-").replace(",", ".").replace(/%$/, "").split("/");
    return rest.length ? NaN : term(top) / term(bottom) / (text.endsWith("%") ? 100 : 1);
  }

  function judge(typed, { expected, tolerance }) {
    const text = typed.toLowerCase()
      .replace(/(sqrt|√)\s*\(([^)/]+)\/([^)]+)\)/, "√$2/√$3") // before the brackets go
      .replace(/["'“”()[\]]/g, "").trim();
    // In a lone whole number a comma groups thousands, and in a lone fraction it is the decimal mark.
    const whole = Number.isInteger(expected[0]) && expected[0] >= 1000;
    const parts = (expected.length > 1 ? text.split(",") : [whole ? text.replace(/[, ]/g, "") : text])
      .map((part) => part.trim());
    if (parts.length !== expected.length) return `Give ${expected.length} values, with commas between them.`;
    const misses = expected.map((value, i) => {
      if (typeof value === "number") return Math.abs(number(parts[i]) - value);
      if (typeof value === "string") return parts[i] === value.toLowerCase() ? 0 : Infinity;
      return TRUTH[parts[i]] === value ? 0 : Infinity;
    });
    if (misses.some(Number.isNaN)) return "Type a number such as 0.375, 3/8, 37.5% or sqrt(2)/4.";
    if (misses.every((miss) => miss <= tolerance)) return "✓ Correct.";
    const close = misses.every((miss) => miss <= Math.max(tolerance, 0.006));
    return close ? "Close. Give more digits." : "Not right yet.";
  }

  // The page's checks saw only the stubs, so their verdicts say nothing about the reader.
  for (const summary of document.querySelectorAll(".cb-check summary")) summary.textContent = "Hint";

  for (const check of document.querySelectorAll(".cb-check[data-key]")) {
    const cell = check.closest("section").querySelector(".tag_exercise");
    const stub = cell.querySelector("pre").textContent.trim();
    const names = stub.match(/^([\w, ]+) = [[., \]]+$/m)?.[1];
    if (!names) continue; // a function needs a notebook
    const form = document.createElement("form");
    form.innerHTML = '<label><code></code><input required autocomplete="off" autocapitalize="off"></label>'
      + '<button>Check</button><span role="status"></span>';
    form.querySelector("code").textContent = `${names} =`;
    const status = form.querySelector("span");
    form.addEventListener("input", () => { status.textContent = ""; });
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      status.textContent = judge(form.querySelector("input").value, JSON.parse(check.dataset.key));
      status.classList.toggle("cb-right", status.textContent.startsWith("✓"));
    });
    if (stub.split("...").length > 2) form.querySelector("input").placeholder = stub.match(/\.\.\./g).map(() => "…").join(", ");
    check.prepend(form);
    cell.classList.toggle("cb-replaced", !stub.includes("\n")); // the box repeats a stub of one line
  }
})();
