(() => {
  // A shape is [look, x, y, width, height, agent, label], and a frame is [step, shapes, messages, turns].
  const [WALL, AREA, GOAL, ITEM, THREAT, AGENT] = [0, 1, 2, 3, 4, 5];
  const $ = (id) => document.getElementById(id);
  const playerData = JSON.parse($("film").textContent);
  const canvas = document.querySelector("#player canvas");
  const pen = canvas.getContext("2d");
  let episode;
  let time = 0;
  let playing = false;

  const last = () => episode.frames.length - 1;
  const colourOf = (agent) => `rgb(${playerData.palette[agent % playerData.palette.length]})`;

  /** The shapes part of the way from one frame to the next. Agents glide by their numbers, and others if they keep their place in the list. */
  function shapesAt(time) {
    const [from, to] = [episode.frames[Math.floor(time)][1], episode.frames[Math.ceil(time)][1]];
    const bodies = new Map(from.filter((shape) => shape[0] === AGENT).map((shape) => [shape[5], shape]));
    return to.map((shape, place) => {
      const before = shape[0] === AGENT && shape[5] >= 0 ? bodies.get(shape[5]) : from.length === to.length && from[place];
      if (!before || before[0] !== shape[0] || shape[0] === GOAL) return shape;
      const between = (part) => before[part] + (shape[part] - before[part]) * (time % 1);
      return [shape[0], between(1), between(2), ...shape.slice(3)];
    });
  }

  function polygon(corners) {
    corners.forEach(([x, y]) => pen.lineTo(x, y));
    pen.fill();
  }

  function drawShape([look, x, y, width, height, agent, label], view) {
    [x, y] = view.place(x, y);
    const [w, h] = [(width * view.scale) / 2, (height * view.scale) / 2];
    const usual = view.colour(["wall", "area", "quiet", "item", "threat", "accent"][look]);
    pen.fillStyle = pen.strokeStyle = agent < 0 || look === ITEM ? usual : colourOf(agent);
    pen.lineWidth = Math.min(Math.max(1, w / 6), 3 * devicePixelRatio);
    pen.beginPath();
    if (look === WALL || look === AREA) pen.fillRect(x - w, y - h, 2 * w + 0.5, 2 * h + 0.5);
    if (look === GOAL) pen.strokeRect(x - 0.86 * w, y - 0.86 * h, 1.72 * w, 1.72 * h);
    if (look === ITEM) polygon([[x - 0.8 * w, y], [x, y - 0.8 * h], [x + 0.8 * w, y], [x, y + 0.8 * h]]);
    if (look === THREAT) polygon([[x - 0.8 * w, y + 0.7 * h], [x, y - 0.8 * h], [x + 0.8 * w, y + 0.7 * h]]);
    if (look === AGENT) {
      pen.ellipse(x, y, 0.72 * w, 0.72 * h, 0, 0, 2 * Math.PI);
      pen.fill();
      pen.strokeStyle = view.colour("ink");
      if (!$("follow").hidden && agent === +$("agent").value) pen.stroke();
    }
    const size = Math.min(0.9 * h, 16 * devicePixelRatio);
    if (size < 5 * devicePixelRatio) return;
    pen.font = `600 ${size}px system-ui, sans-serif`;
    pen.fillStyle = look >= ITEM ? "#fff" : view.colour("quiet");
    pen.fillText(label || (look === AGENT && agent >= 0 ? agent : ""), x, y + size / 16);
  }

  /** Arrows bend to their right, so that the two directions between a pair stay apart. */
  function drawArrow(sender, recipient, lost, view) {
    const [[x, y], [u, v]] = [sender, recipient].map((shape) => view.place(shape[1], shape[2]));
    const [bendX, bendY] = [(x + u) / 2 - (v - y) / 4, (y + v) / 2 + (u - x) / 4];
    const angle = Math.atan2(v - bendY, u - bendX);
    const back = (distance, turn = 0) => [u - distance * Math.cos(angle + turn), v - distance * Math.sin(angle + turn)];
    const gap = 0.36 * recipient[3] * view.scale;
    const head = Math.min(9 * devicePixelRatio, gap + 2);
    pen.fillStyle = pen.strokeStyle = lost ? view.colour("quiet") : colourOf(sender[5]);
    pen.lineWidth = head / 5;
    pen.setLineDash(lost ? [head / 2, head / 2] : []);
    pen.beginPath();
    pen.moveTo(x, y);
    pen.quadraticCurveTo(bendX, bendY, ...back(gap + head / 2));
    pen.stroke();
    pen.setLineDash([]);
    pen.beginPath();
    const spread = Math.atan2(head / 2, gap + head);
    if (!lost) polygon([back(gap), back(gap + head, spread), back(gap + head, -spread)]);
  }

  function draw() {
    const [left, bottom, right, top] = episode.bounds;
    const scale = Math.min($("player").clientWidth - 42, (520 * (right - left)) / (top - bottom)) * devicePixelRatio / (right - left);
    [canvas.width, canvas.height] = [scale * (right - left), scale * (top - bottom)];
    canvas.style.width = `${canvas.width / devicePixelRatio}px`;
    [pen.textAlign, pen.textBaseline] = ["center", "middle"];
    const style = getComputedStyle(canvas);
    const view = { scale, place: (x, y) => [(x - left) * scale, (top - y) * scale], colour: (name) => style.getPropertyValue(`--${name}`) };

    const [step, , messages, turns] = episode.frames[Math.ceil(time)];
    const shapes = [...episode.scenery, ...shapesAt(time)];
    const bodies = new Map(shapes.filter((shape) => shape[0] === AGENT).map((shape) => [shape[5], shape]));
    shapes.filter((shape) => shape[0] < ITEM).forEach((shape) => drawShape(shape, view));
    for (const [from, to, , lost] of messages) {
      if (bodies.has(from) && bodies.has(to)) drawArrow(bodies.get(from), bodies.get(to), lost, view);
    }
    shapes.filter((shape) => shape[0] >= ITEM).forEach((shape) => drawShape(shape, view));

    $("scrub").value = Math.ceil(time);
    $("step").value = `step ${step}`;
    const words = ([from, to, topic, lost]) => `${from} → ${to} ${playerData.topics[topic] ?? ""}${lost ? " (lost)" : ""}`;
    $("said").textContent = messages.slice(0, 6).map(words).join(", ") + (messages.length > 6 ? ", …" : "");
    lightUp(turns);
  }

  function lightUp(turns) {
    const agent = +$("agent").value;
    for (const listing of document.querySelectorAll("#design .listing[data-program]")) {
      const isOwn = playerData.shared || +listing.dataset.program === agent;
      const own = turns.filter(([who, output]) => isOwn && who === agent && output === +listing.dataset.output);
      listing.style.order = isOwn ? 0 : 1;
      for (const span of listing.querySelectorAll("span")) {
        const branch = +span.dataset.branch;
        span.classList.toggle("lit", own.some(([, , taken]) => branch === 0 || taken.includes(branch)));
      }
    }
  }

  function setPlaying(now) {
    playing = now;
    $("play").textContent = playing ? "Pause" : "Play";
  }

  function goTo(frame) {
    setPlaying(false);
    time = Math.max(0, Math.min(last(), frame));
    draw();
  }

  function play() {
    if (playing) return goTo(Math.ceil(time));
    setPlaying(true);
    const [from, started, token] = [time === last() ? 0 : time, performance.now(), (playing = {})];
    const perSecond = Math.max(3, last() / 20);
    const tick = () => {
      if (playing !== token) return;
      time = Math.min(last(), from + ((performance.now() - started) / 1000) * perSecond);
      if (time === last()) return goTo(time);
      draw();
      requestAnimationFrame(tick);
    };
    tick();
  }

  function choose() {
    episode = playerData.episodes[$("episode").selectedIndex];
    const agents = [...new Set(episode.frames.flatMap((frame) => frame[3].map(([agent]) => agent)))].sort((a, b) => a - b);
    $("agent").replaceChildren(...agents.map((agent) => new Option(`agent ${agent}`, agent)));
    $("follow").hidden = agents.length === 0 || !document.querySelector("#design .listing");
    $("notes").textContent = episode.notes.join(" ");
    $("scrub").max = last();
    goTo(0);
  }

  $("episode").append(...playerData.episodes.map(({ title }) => new Option(title)));
  $("episode").onchange = choose;
  $("play").onclick = play;
  $("back").onclick = () => goTo(Math.ceil(time) - 1);
  $("forth").onclick = () => goTo(Math.ceil(time) + 1);
  $("scrub").oninput = () => goTo(+$("scrub").value);
  $("agent").onchange = window.onresize = matchMedia("(prefers-color-scheme: dark)").onchange = draw;
  choose();
})();
