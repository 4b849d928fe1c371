// `airlab web` runs this before OpenCode's own scripts. The frame and its policy refuse every request to elsewhere. This
// takes away what a browser would act on without a request, or offer to open in a new tab.

const isOwn = (address) =>
  URL.canParse(address, location.href) && new URL(address, location.href).origin === location.origin;

function unlink() {
  for (const link of document.querySelectorAll("a[href], area[href], a[*|href], link[href]")) {
    for (const { name, localName, value } of [...link.attributes]) {
      if (localName !== "href" || isOwn(value)) continue;
      link.removeAttribute(name);
      link.setAttribute("title", `airlab opens no link: ${value}`);
    }
  }
}
new MutationObserver(unlink).observe(document, { subtree: true, childList: true, attributeFilter: ["href"] });

// A desktop's notifications may be sent on to a phone, and OpenCode's have an icon from its web site.
delete window.Notification;
delete window.RTCPeerConnection;
delete window.webkitRTCPeerConnection;

// The window shows the frame's address and title, so that a reload and a bookmark come back here.
history.replaceState(null, "", location.pathname);
setInterval(() => {
  if (parent.location.pathname !== location.pathname) parent.history.replaceState(null, "", location.pathname);
  if (parent.document.title !== document.title) parent.document.title = document.title;
}, 250);
