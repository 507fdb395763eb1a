for (const button of document.querySelectorAll(".save")) {
  button.onclick = () => {
    const svg = button.previousElementSibling;
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" }));
    link.download = svg.querySelector("title").textContent.toLowerCase().replace(/\W+/g, "-") + ".svg";
    link.click();
  };
}

const points = [...document.querySelectorAll("#front [data-series='0'] circle")];
points.forEach((point, chosen) => {
  point.tabIndex = 0;
  point.onclick = point.onkeyup = () => {
    document.querySelectorAll("#front .point").forEach((design, place) => (design.hidden = place !== chosen));
    points.forEach((other) => other.classList.toggle("chosen", other === point));
  };
});
points[0]?.classList.add("chosen");
