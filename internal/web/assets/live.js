// Keeps an open page current, and counts its age. Every page is whole without this script.
"use strict";

const refreshMilliseconds = 10000;
const age = document.getElementById("age");
let taken = takenOf(document);

// The server sends an age and not a time, so the two clocks need not agree.
function takenOf(page) {
	return Date.now() - 1000 * page.getElementById("age").dataset.seconds;
}

function briefly(seconds) {
	if (seconds < 120) return `${Math.floor(seconds)} s`;
	if (seconds < 7200) return `${Math.floor(seconds / 60)} min`;
	if (seconds < 172800) return `${Math.floor(seconds / 3600)} h`;
	return `${Math.floor(seconds / 86400)} days`;
}

async function refresh() {
	const main = document.querySelector("main");
	if (document.hidden || hasSelection(main)) return;
	let answered = true;
	try {
		const response = await fetch(location.href, { signal: AbortSignal.timeout(30000) });
		const page = new DOMParser().parseFromString(await response.text(), "text/html");
		if (hasSelection(main)) return;
		taken = takenOf(page);
		age.title = page.getElementById("age").title;
		document.title = page.title;
		patch(main, page.querySelector("main"));
	} catch {
		answered = false;
	}
	document.getElementById("lost").hidden = answered;
}

setInterval(() => (age.textContent = `as of ${briefly((Date.now() - taken) / 1000)} ago`), 1000);
setInterval(refresh, refreshMilliseconds);
document.addEventListener("visibilitychange", refresh);
