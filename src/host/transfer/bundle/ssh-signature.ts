import { createHash, createPublicKey, type JsonWebKey, verify } from "node:crypto";

// Checks what `ssh-keygen -Y sign` writes (PROTOCOL.sshsig in OpenSSH). A workstation may have no ssh-keygen, and
// one taken from the bundle would be the bundle vouching for itself.

/** Keeps a signature made for another purpose, such as a commit, from passing for a bundle's. */
export const NAMESPACE = "airlab-bundle";
export const REPORT_NAMESPACE = "airlab-report";
const MAGIC = Buffer.from("SSHSIG");
const ARMOUR = /^-----BEGIN SSH SIGNATURE-----\n([\w+/=\n]+)\n-----END SSH SIGNATURE-----\n$/;

const CURVES: Record<string, { crv: string; hash: string }> = {
  "ecdsa-sha2-nistp256": { crv: "P-256", hash: "sha256" },
  "ecdsa-sha2-nistp384": { crv: "P-384", hash: "sha384" },
  "ecdsa-sha2-nistp521": { crv: "P-521", hash: "sha512" },
};
const RSA_HASHES: Record<string, string> = { "rsa-sha2-256": "sha256", "rsa-sha2-512": "sha512" };

/** The public key that made this signature over this message, in SSH's encoding, or undefined if none did. */
export function signerOf(armoured: string, message: Buffer, purpose = NAMESPACE): Buffer | undefined {
  const base64 = ARMOUR.exec(armoured)?.[1]?.replaceAll("\n", "") ?? "";
  const blob = Buffer.from(base64, "base64");
  try {
    if (blob.toString("base64") !== base64 || !blob.subarray(0, 6).equals(MAGIC) || blob.readUInt32BE(6) !== 1) return;
    const [key, namespace, reserved, algorithm, signature] = fields(blob.subarray(10), 5);
    if (`${namespace}` !== purpose || reserved.length > 0 || !/^sha(256|512)$/.test(`${algorithm}`)) return;
    const digest = createHash(`${algorithm}`).update(message).digest();
    const signed = Buffer.concat([MAGIC, ...[namespace, reserved, algorithm, digest].map(encodeField)]);
    return holds(key, signature, signed) ? key : undefined;
  } catch {
    return undefined;
  }
}

/** As `ssh-keygen -l` shows it. */
export function fingerprintOf(key: Buffer): string {
  return `SHA256:${createHash("sha256").update(key).digest("base64").replace(/=+$/, "")}`;
}

function holds(key: Buffer, signature: Buffer, signed: Buffer): boolean {
  const type = key.toString("latin1", 4, 4 + key.readUInt32BE(0));
  const [scheme, value] = fields(signature, 2);
  const check = (hash: string | null, jwk: JsonWebKey, bytes: Buffer) =>
    verify(hash, signed, { key: createPublicKey({ key: jwk, format: "jwk" }), dsaEncoding: "ieee-p1363" }, bytes);
  const text = (bytes: Buffer) => bytes.toString("base64url");

  const rsaHash = RSA_HASHES[`${scheme}`];
  if (type === "ssh-rsa" && rsaHash) {
    const [, e, n] = fields(key, 3);
    return check(rsaHash, { kty: "RSA", e: text(unsigned(e)), n: text(unsigned(n)) }, value);
  }
  if (`${scheme}` !== type) return false;
  if (type === "ssh-ed25519") return check(null, { kty: "OKP", crv: "Ed25519", x: text(fields(key, 2)[1]) }, value);
  const curve = CURVES[type];
  if (!curve) return false;
  const point = fields(key, 3)[2].subarray(1);
  const size = point.length / 2;
  const padded = fields(value, 2).flatMap((half) => [Buffer.alloc(size - unsigned(half).length), unsigned(half)]);
  const [x, y] = [text(point.subarray(0, size)), text(point.subarray(size))];
  return check(curve.hash, { kty: "EC", crv: curve.crv, x, y }, Buffer.concat(padded));
}

type Tuple<N, T extends Buffer[] = []> = T["length"] extends N ? T : Tuple<N, [...T, Buffer]>;

/** SSH writes each field as its length and its bytes. This throws unless there are exactly `count`. */
function fields<N extends number>(bytes: Buffer, count: N): Tuple<N> {
  let at = 0;
  const found = Array.from({ length: count }, () => {
    const start = at + 4;
    at = start + bytes.readUInt32BE(at);
    return bytes.subarray(start, at);
  });
  if (at !== bytes.length) throw new RangeError("The fields do not fill their record.");
  return found as Tuple<N>;
}

function encodeField(bytes: Buffer): Buffer {
  const length = Buffer.alloc(4);
  length.writeUInt32BE(bytes.length);
  return Buffer.concat([length, bytes]);
}

function unsigned(integer: Buffer): Buffer {
  return integer[0] === 0 ? integer.subarray(1) : integer;
}
