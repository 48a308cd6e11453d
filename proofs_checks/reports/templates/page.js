"use strict";
const proofs = [...document.querySelectorAll("details.proof-part")];

const unfold = document.getElementById("unfold");
unfold.hidden = !proofs.length;
unfold.addEventListener("click", () => {
  const open = unfold.getAttribute("aria-pressed") !== "true";
  unfold.setAttribute("aria-pressed", open);
  for (const proof of proofs) proof.open = open;
});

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
  const box = figure.querySelector("svg").viewBox.baseVal;
  const move = () => {
    const turn = (angle.valueAsNumber * Math.PI) / 180;
    const [x, y] = [Math.cos(turn), Math.sin(turn)].map((part) => part * length.valueAsNumber);
    const point = `${box.width / 2 + scale * x} ${box.height / 2 - scale * y}`;
    figure.querySelector(".ray").setAttribute("d", `M${box.width / 2} ${box.height / 2}L${point}`);
    figure.querySelector(".marker").setAttribute("d", `M${point}h0`);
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
  figure.querySelector(".controls").hidden = false;
  move();
}
