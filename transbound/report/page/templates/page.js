"use strict";

const all = (selector, root = document) => [...root.querySelectorAll(selector)];

function enableFilters(form) {
  const claims = all(".claim").map((card) => ({ card, text: card.textContent.toLowerCase() }));

  function apply() {
    const words = form.elements.text.value.toLowerCase().split(/\s+/);
    const chosen = all("select", form).filter((select) => select.value);
    for (const { card, text } of claims) {
      card.hidden = !(
        chosen.every((select) => card.dataset[select.name] === select.value) &&
        words.every((word) => text.includes(word))
      );
    }
    for (const topic of all(".topic")) topic.hidden = !topic.querySelector(".claim:not([hidden])");
    const shown = claims.filter(({ card }) => !card.hidden).length;
    form.querySelector("output").textContent = shown ? `${shown} of ${claims.length} shown` : "No claim matches";
  }

  form.addEventListener("input", apply);
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("reset", (event) => {
    event.preventDefault();
    for (const field of all("input, select", form)) field.value = "";
    apply();
  });
  // A browser restores the fields of a page that it comes back to.
  addEventListener("pageshow", apply);
  form.hidden = false;
}

// A link may lead to a claim that is filtered out, or to a tree that is closed.
function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (target?.hidden) document.forms.filters.reset();
  if (target instanceof HTMLDetailsElement) target.open = true;
}

function addCopyButton(block) {
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: "Copy" });
  button.addEventListener("click", async () => {
    getSelection().selectAllChildren(block);
    try {
      await navigator.clipboard.writeText(block.textContent);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Selected";
    }
  });
  button.addEventListener("blur", () => (button.textContent = "Copy"));
  block.after(button);
}

if (document.forms.filters) enableFilters(document.forms.filters);
all(".copyable pre").forEach(addCopyButton);
addEventListener("click", (event) => reveal(event.target.closest("a")?.hash ?? ""));
addEventListener("beforeprint", () => all("details").forEach((details) => (details.open = true)));
reveal(location.hash);
