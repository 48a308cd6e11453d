"use strict";
const proofs = [...document.querySelectorAll("details.proof-part")];

function offerSwitch(button, offered, set) {
  button.hidden = !offered;
  button.addEventListener("click", () => {
    const on = button.getAttribute("aria-pressed") !== "true";
    button.setAttribute("aria-pressed", on);
    set(on);
  });
}
offerSwitch(document.getElementById("unfold"), proofs.length, (on) => proofs.forEach((proof) => (proof.open = on)));
offerSwitch(document.querySelector(".naming"), true, (on) => document.querySelector("nav").classList.toggle("named", on));

// Tab stops once at each symbol of a statement, and at no other.
for (const statement of document.querySelectorAll(".statement")) {
  const links = [...statement.querySelectorAll("a")].reverse();
  for (const first of new Map(links.map((link) => [link.getAttribute("href"), link])).values()) first.tabIndex = 0;
}

// Older browsers draw a link in MathML, but do not follow it.
function follow(event) {
  const link = event.target.closest("math a");
  if (link && !("href" in link)) location.hash = link.getAttribute("href");
}
document.addEventListener("click", follow);
document.addEventListener("keydown", (event) => event.key === "Enter" && follow(event));

// A definition may be far above, so pointing at a symbol shows it here.
const peek = document.querySelector(".peek");
function showDefinition(event) {
  const link = event.target.closest("math a");
  const definition = link && document.getElementById(link.getAttribute("href").slice(1));
  peek.hidden = !definition;
  if (!definition) return;
  const copy = definition.cloneNode(true);
  copy.removeAttribute("id");
  peek.replaceChildren(copy);
}
for (const type of ["pointerover", "focusin"]) document.addEventListener(type, showDefinition);
addEventListener("hashchange", () => (peek.hidden = true));

// Paper cannot be unfolded, so it gets every proof.
let folded = [];
addEventListener("beforeprint", () => {
  folded = proofs.filter((proof) => !proof.open);
  for (const proof of folded) proof.open = true;
});
addEventListener("afterprint", () => {
  for (const proof of folded) proof.open = false;
});

// `across` and `up` are the variances that are dropped, and so the squared radii of the region.
for (const figure of document.querySelectorAll("figure.region")) {
  const [across, up, scale] = ["across", "up", "scale"].map((name) => Number(figure.dataset[name]));
  const [length, angle] = figure.querySelectorAll("input");
  const [svg, handle] = [figure.querySelector("svg"), figure.querySelector(".handle")];
  const box = svg.viewBox.baseVal;
  const move = () => {
    const turn = (angle.valueAsNumber * Math.PI) / 180;
    const [x, y] = [Math.cos(turn), Math.sin(turn)].map((part) => part * length.valueAsNumber);
    const point = `${box.width / 2 + scale * x} ${box.height / 2 - scale * y}`;
    figure.querySelector(".ray").setAttribute("d", `M${box.width / 2} ${box.height / 2}L${point}`);
    for (const dot of [figure.querySelector(".marker"), handle]) dot.setAttribute("d", `M${point}h0`);
    const ratio = x ** 2 / across + y ** 2 / up;
    const atMostOne = (number) => number <= 1 + 1e-12;
    const seen = atMostOne((x ** 2 + y ** 2) / Math.min(across, up));
    figure.dataset.state = seen ? "sufficient" : atMostOne(ratio) ? "dominates" : "outside";
    figure.querySelector("output").textContent = `β′P₂L₂P₂′β = ${ratio.toFixed(2)} σ². ` + {
      sufficient: "It dominates, and the sufficient condition shows it.",
      dominates: "It dominates, though the sufficient condition fails.",
      outside: "It does not dominate: in some direction least squares is better.",
    }[figure.dataset.state];
  };
  figure.addEventListener("input", move);
  // After Back, the browser restores the sliders once this script has run, and may say nothing.
  addEventListener("pageshow", move);
  handle.addEventListener("touchstart", (event) => event.preventDefault()); // or the page would scroll
  handle.addEventListener("pointerdown", (event) => {
    event.preventDefault();
    handle.setPointerCapture(event.pointerId);
  });
  handle.addEventListener("pointermove", (event) => {
    if (!handle.hasPointerCapture(event.pointerId)) return;
    const point = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
    const [x, y] = [point.x - box.width / 2, box.height / 2 - point.y];
    length.value = Math.hypot(x, y) / scale;
    angle.value = ((Math.atan2(y, x) * 180) / Math.PI + 360) % 360;
    move();
  });
  figure.querySelector(".controls").hidden = false;
  move();
}
