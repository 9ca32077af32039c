import { isIP } from 'node:net';
import { generate } from 'selfsigned';

/** A certificate for one name or address, which is its own authority. */
export function selfSigned(name) {
  const altNames = [isIP(name) ? { type: 7, ip: name } : { type: 2, value: name }];
  const extensions = [
    { name: 'basicConstraints', cA: true },
    { name: 'subjectAltName', altNames },
  ];
  const pems = generate([{ name: 'commonName', value: name }], { keySize: 2048, algorithm: 'sha256', extensions });
  return { cert: pems.cert, key: pems.private };
}
