// Instruments for the viewer's benchmark. They run before the page's own code.
const shown = () => document.querySelector(".stage")?.dataset.shown;
const meters = (window.meters = { firstFrameMs: 0, seeksMs: [], frames: [] });

// Waits until the drawing has really been done.
function drawnAt() {
  const gl = document.querySelector("canvas").getContext("webgl2");
  const [source, target] = [gl.READ_FRAMEBUFFER_BINDING, gl.PIXEL_PACK_BUFFER_BINDING].map((name) => gl.getParameter(name));
  gl.bindFramebuffer(gl.READ_FRAMEBUFFER, null);
  gl.bindBuffer(gl.PIXEL_PACK_BUFFER, null);
  gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
  gl.bindFramebuffer(gl.READ_FRAMEBUFFER, source);
  gl.bindBuffer(gl.PIXEL_PACK_BUFFER, target);
  return performance.now();
}

// A frame's cost runs from the page's callback to the next, so it takes in the page's reactive updates too.
// The time inside the call that copies the video is the browser's colour conversion, and is kept apart.
let [copyMs, pressedAt, lastShown] = [0, 0, undefined];
const request = window.requestAnimationFrame;
window.requestAnimationFrame = (callback) => {
  let start;
  request((time) => {
    [start, copyMs] = [performance.now(), 0];
    callback(time);
  });
  return request(() => {
    const now = performance.now();
    if (shown() === lastShown) return;
    lastShown = shown();
    if (meters.frames.length < 2000) meters.frames.push([now - start - copyMs, copyMs, now]);
    meters.firstFrameMs ||= drawnAt();
    if (pressedAt && lastShown === document.querySelector(".track").ariaValueNow) {
      meters.seeksMs.push(drawnAt() - pressedAt);
      pressedAt = 0;
    }
  });
};
addEventListener("pointerdown", (event) => (pressedAt = event.timeStamp), true);

const copy = WebGL2RenderingContext.prototype.texImage2D;
WebGL2RenderingContext.prototype.texImage2D = function (...given) {
  const start = performance.now();
  copy.apply(this, given);
  copyMs += performance.now() - start;
};

const instantiate = WebAssembly.instantiateStreaming;
WebAssembly.instantiateStreaming = async (...given) => {
  const made = await instantiate(...given);
  window.programMemory = made.instance.exports.memory;
  return made;
};
