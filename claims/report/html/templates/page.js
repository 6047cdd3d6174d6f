// Without this script, following a link still shows its evidence. With it, several stay open and each can be closed.
document.documentElement.classList.add("scripted");

function show(panel, isOpen) {
  panel.toggleAttribute("open", isOpen);
  document.querySelector(`[aria-controls="${panel.id}"]`)?.setAttribute("aria-expanded", isOpen);
}

function reveal(hash) {
  const target = document.getElementById(decodeURIComponent(hash.slice(1)));
  if (!target?.matches(".panel, .claim")) return false;
  show(target, true);
  const handle = document.querySelector(`[aria-controls="${target.id}"]`) ?? target.querySelector("summary");
  handle.scrollIntoView();
  handle.focus({ preventScroll: true });
  return true;
}

for (const sign of document.querySelectorAll(".sign")) {
  sign.setAttribute("role", "button");
  sign.setAttribute("aria-expanded", false);
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (link?.matches(".sign")) {
    event.preventDefault();
    const panel = document.getElementById(link.getAttribute("aria-controls"));
    show(panel, !panel.hasAttribute("open"));
  } else if (link && link.hash === location.hash && reveal(link.hash)) {
    event.preventDefault();
  }
});

document.addEventListener("keydown", (event) => {
  const panel = event.target.closest(".panel");
  const sign = panel ? document.querySelector(`[aria-controls="${panel.id}"]`) : event.target.closest(".sign");
  if (event.key === " " && sign === event.target) {
    event.preventDefault();
    sign.click();
  } else if (event.key === "Escape" && sign) {
    show(document.getElementById(sign.getAttribute("aria-controls")), false);
    sign.focus();
  }
});

const opener = document.getElementById("open-all");
opener.hidden = false;
opener.addEventListener("click", () => {
  const isOpen = opener.getAttribute("aria-pressed") !== "true";
  opener.setAttribute("aria-pressed", isOpen);
  for (const panel of document.querySelectorAll(".panel, .claim")) show(panel, isOpen);
});

for (const name of ["load", "hashchange"]) addEventListener(name, () => reveal(location.hash));
