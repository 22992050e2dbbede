// A key presses the button, follows the link or focuses the field whose data-keys holds it.
let leaving = false;

document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("input");
  if (typing && event.key === "Escape") event.target.blur();
  // A held or hurried key must not decide a row that has not been seen.
  if (typing || leaving || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const control = [...document.querySelectorAll("[data-keys]")].find((element) =>
    [...element.dataset.keys].includes(event.key),
  );
  if (!control) return;
  event.preventDefault();
  if (control.matches("input")) {
    control.select();
  } else {
    leaving = true;
    control.click();
  }
});

window.addEventListener("pageshow", () => (leaving = false));
