// Whenever the canvas has a new frame, notes what the enlarged camera's picture really holds:
// its brightness at `cells`, and the pixels that have either of `jointColours`.
function watchCanvas([left, top, width, height], cells, jointColours) {
  const stage = document.querySelector(".stage");
  const copy = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  const look = () => {
    copy.drawImage(stage.querySelector("canvas"), -left, -top);
    const { data } = copy.getImageData(0, 0, width, height);
    const joints = jointColours.map(([red, green, blue]) => {
      const found = [];
      for (let at = 0; at < data.length; at += 4) {
        if (Math.abs(data[at] - red) + Math.abs(data[at + 1] - green) + Math.abs(data[at + 2] - blue) < 12) {
          found.push([((at / 4) % width) + 0.5, Math.floor(at / 4 / width) + 0.5]);
        }
      }
      return found;
    });
    const brightness = cells.map(([x, y]) => data[4 * (Math.floor(y * height) * width + Math.floor(x * width)) + 1]);
    window.drawings.push({ claimed: Number(stage.dataset.shown), brightness, joints });
  };
  window.drawings = [];
  new MutationObserver(look).observe(stage, { attributeFilter: ["data-shown"] });
}
