// Copies the kernel's packet log (NFLOG group 1) to standard output, because Node cannot open a netlink socket.
// Each frame is a 16-bit big-endian length and the start of one IP packet. An empty frame means "listening".
#include <arpa/inet.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include <linux/netfilter/nfnetlink.h>
#include <linux/netfilter/nfnetlink_log.h>
#include <linux/netlink.h>

enum { GROUP = 1, PACKET_BYTES = 1024, QUEUE_BYTES = 16 << 20 };

static void fail(const char *what) {
  perror(what);
  exit(1);
}

static void configure(int fd, int type, const void *value, size_t size) {
  struct {
    struct nlmsghdr header;
    struct nfgenmsg group;
    struct nlattr attribute;
    char value[8];
  } request = {
      {sizeof request - sizeof request.value + NLA_ALIGN(size), NFNL_SUBSYS_ULOG << 8 | NFULNL_MSG_CONFIG,
       NLM_F_REQUEST | NLM_F_ACK, 0, 0},
      {AF_UNSPEC, NFNETLINK_V0, htons(GROUP)},
      {NLA_HDRLEN + size, type},
      {0},
  };
  struct {
    struct nlmsghdr header;
    struct nlmsgerr result;
  } reply;
  memcpy(request.value, value, size);
  if (send(fd, &request, request.header.nlmsg_len, 0) < 0 || recv(fd, &reply, sizeof reply, 0) < 0) fail("netlink");
  if ((errno = -reply.result.error)) fail("nfnetlink_log");
}

static void emit(const void *packet, size_t size) {
  uint16_t length = htons(size);
  fwrite(&length, sizeof length, 1, stdout);
  fwrite(packet, 1, size, stdout);
}

static void emit_payload(struct nlmsghdr *message) {
  char *at = (char *)message + NLMSG_SPACE(sizeof(struct nfgenmsg));
  char *end = (char *)message + message->nlmsg_len;
  while (end - at >= NLA_HDRLEN) {
    struct nlattr *attribute = (struct nlattr *)at;
    if (attribute->nla_len < NLA_HDRLEN || attribute->nla_len > end - at) return;
    if ((attribute->nla_type & NLA_TYPE_MASK) == NFULA_PAYLOAD) emit(at + NLA_HDRLEN, attribute->nla_len - NLA_HDRLEN);
    at += NLA_ALIGN(attribute->nla_len);
  }
}

int main(void) {
  int fd = socket(AF_NETLINK, SOCK_RAW, NETLINK_NETFILTER);
  if (fd < 0) fail("netlink");
  // A rootless engine may not force the size, and gets the system's maximum.
  int queue = QUEUE_BYTES;
  if (setsockopt(fd, SOL_SOCKET, SO_RCVBUFFORCE, &queue, sizeof queue) < 0)
    setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &queue, sizeof queue);

  struct nfulnl_msg_config_cmd command = {NFULNL_CFG_CMD_BIND};
  struct nfulnl_msg_config_mode mode = {htonl(PACKET_BYTES), NFULNL_COPY_PACKET, 0};
  configure(fd, NFULA_CFG_CMD, &command, sizeof command);
  configure(fd, NFULA_CFG_MODE, &mode, sizeof mode);
  emit("", 0);

  static _Alignas(struct nlmsghdr) char buffer[1 << 16];
  for (;;) {
    struct sockaddr_nl sender;
    socklen_t sender_size = sizeof sender;
    ssize_t size = recvfrom(fd, buffer, sizeof buffer, MSG_DONTWAIT, (struct sockaddr *)&sender, &sender_size);
    if (size < 0 && errno == EAGAIN) {
      if (fflush(stdout)) fail("stdout");
      recv(fd, buffer, 1, MSG_PEEK);
      continue;
    }
    // ENOBUFS means lost packets. The firewall's counter tells how many.
    if (size < 0 && errno != ENOBUFS && errno != EINTR) fail("netlink");
    if (size < 0 || sender.nl_pid != 0) continue;
    for (struct nlmsghdr *message = (void *)buffer; NLMSG_OK(message, size); message = NLMSG_NEXT(message, size))
      if (message->nlmsg_type == (NFNL_SUBSYS_ULOG << 8 | NFULNL_MSG_PACKET)) emit_payload(message);
  }
}
