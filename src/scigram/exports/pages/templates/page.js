"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);

// Strings become text nodes, so nothing in the data is ever parsed as markup.
function el(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter((child) => child || child === 0));
  return element;
}

function drawOptions(options, answer) {
  const item = (text, index) => el("li", { className: index === answer ? "key" : "" }, text);
  return el("ol", { className: "options" }, options.map(item));
}
