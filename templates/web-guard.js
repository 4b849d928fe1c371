// `airlab web` runs this before OpenCode's own scripts. The frame and its policy refuse every request to elsewhere. This
// takes away what a browser would act on without a request, or offer to open in a new tab.

const isOwn = (address) =>
  URL.canParse(address, location.href) && new URL(address, location.href).origin === location.origin;

function unlink() {
  for (const element of document.querySelectorAll("[*|href], [src], [srcset]")) {
    for (const { name, localName, value } of [...element.attributes]) {
      const isHarmless = localName === "src" && /^(data|blob):/.test(value);
      if (localName !== "srcset" && (!["href", "src"].includes(localName) || isOwn(value) || isHarmless)) continue;
      element.removeAttribute(name);
      element.setAttribute("title", `airlab does not open ${value}`);
    }
  }
}
new MutationObserver(unlink).observe(document, { subtree: true, childList: true, attributeFilter: ["href", "src"] });

// A desktop's notifications may be sent on to a phone, and OpenCode's have an icon from its web site.
delete window.Notification;
delete window.RTCPeerConnection;
delete window.webkitRTCPeerConnection;

// The window shows the frame's address and title, so that a reload and a bookmark come back here.
history.replaceState(null, "", location.href.replace(/[?&]framed$/, ""));
setInterval(() => {
  if (parent.location.href !== location.href) parent.history.replaceState(null, "", location.href);
  if (parent.document.title !== document.title) parent.document.title = document.title;
}, 250);
