(() => {
  const problems = [];
  const report = (what) => problems.push(`at ${innerWidth} px, ${what}`);
  const slack = 1.5;
  const overlap = (a, b) =>
    Math.min(a.right, b.right) - Math.max(a.left, b.left) > slack &&
    Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2 * slack;

  if (document.querySelector("img, script, iframe")) report("some text became an element");
  for (const entry of performance.getEntriesByType("resource")) report(`the page asks for ${entry.name}`);
  if (document.querySelector('[src], [href]:not([href^="#"], [href^="data:"])')) report("the page refers to another file");
  if (/url\(|@import/.test(document.querySelector("style").textContent)) report("its style refers to another file");
  if (document.documentElement.scrollWidth > innerWidth) report("the page is wider than the window");
  for (const section of document.querySelectorAll("section")) {
    if (!section.querySelector(".reading").innerText.endsWith(".")) report(`${section.id} has no reading`);
    if (["help", "fading"].includes(section.id)) continue; // tables
    const frame = section.querySelector("svg").getBoundingClientRect();
    if (frame.width < 300 || frame.height < 80) report(`the chart of ${section.id} is too small`);
    const labels = [...section.querySelectorAll("svg text")].filter((label) => label.textContent.trim());
    const boxes = labels.map((label) => label.getBoundingClientRect());
    boxes.forEach((box, i) => {
      const name = `"${labels[i].textContent}" in ${section.id}`;
      const beyond = Math.max(frame.left - box.left, box.right - frame.right, frame.top - box.top, box.bottom - frame.bottom);
      if (beyond > slack) report(`${name} is cut off`);
      if (boxes.slice(0, i).some((other) => overlap(box, other))) report(`${name} covers another label`);
    });
  }
  return problems;
})()
