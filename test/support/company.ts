// A company's network on loopback: its own CA, servers with a certificate of that CA, and a proxy.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect, type AddressInfo } from 'node:net';
import { onTestFinished } from 'vitest';
import { startRemoteServer } from './remote-mcp.mjs';

/** The certificate is for 127.0.0.1 and `inside.test`. `other` is a CA that has signed nothing. */
export async function startCompanyServer(box) {
  const folder = box.at('~/certificates');
  mkdirSync(folder);
  const issue = (name, more = '') => {
    const line = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout ${name}.key -out ${name}.pem -subj /CN=${name} ${more}`;
    execFileSync('openssl', line.trim().split(' '), { cwd: folder, stdio: 'ignore' });
    return `${folder}/${name}.pem`;
  };
  const [ca, other] = [issue('company'), issue('other')];
  const names = 'subjectAltName=IP:127.0.0.1,DNS:inside.test';
  const cert = issue('server', `-CA company.pem -CAkey company.key -addext ${names} -addext basicConstraints=CA:FALSE`);
  const server = await startRemoteServer({
    tls: { cert: readFileSync(cert), key: readFileSync(`${folder}/server.key`) },
  });
  onTestFinished(server.close);
  return { ...server, ca, other };
}

/** It tunnels to `server` whatever it is asked for. `tunnels` lists what that was, with the sign-in. */
export async function startProxy(server) {
  const tunnels = [];
  const proxy = createServer().on('connect', ({ url, headers }, client) => {
    tunnels.push([url, headers['proxy-authorization']]);
    const onward = connect(Number(new URL(server.url).port), '127.0.0.1').on('error', () => client.destroy());
    client.on('error', () => onward.destroy()).write('HTTP/1.1 200 OK\r\n\r\n');
    client.pipe(onward).pipe(client);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  return { host: `127.0.0.1:${(proxy.address() as AddressInfo).port}`, tunnels };
}
