// `frame.js`: shows one <wavescope-shader> in `embed.html`, which has loaded `embed.js` before it.
//
// The fragment is a link's, followed by the element's attributes: `#v1=…&editable&panes=source,isa`. Each
// `variant=LABEL` starts a variant, which takes the parameters after it.

/** Anyone can write such an address, so it sets no attribute that could run a script or lead elsewhere. */
const REFUSED = /^(?:on|style$|playground$)|[^a-z-]/;

function show(): void {
  const shader = document.createElement("wavescope-shader");
  let current = shader;
  // Base64 may hold a `+`, which is no space here.
  for (const [name, value] of new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B"))) {
    if (name === "variant") {
      current = shader.appendChild(document.createElement("wavescope-variant"));
      current.setAttribute("label", value);
    } else if (/^v\d+$/.test(name)) {
      current.setAttribute("link", `${name}=${value}`);
    } else if (/^[a-z]/.test(name) && !REFUSED.test(name)) {
      current.setAttribute(name, value);
    }
  }
  shader.style.margin = "0";
  document.body.replaceChildren(shader);
}

document.body.style.margin = "0";
show();
addEventListener("hashchange", show);
new ResizeObserver(() => {
  parent.postMessage({ wavescopeHeight: Math.ceil(document.body.getBoundingClientRect().height) }, "*");
}).observe(document.body);
