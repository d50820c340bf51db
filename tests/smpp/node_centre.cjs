// A centre made with npm's smpp. It prints its port, and then each part as that library decodes it.
// It reports each part as delivered, and the phone answers with the same text.
// usage: node_centre.cjs [CERTIFICATE KEY]
const fs = require('node:fs');
const smpp = require('smpp');

const [certificate, key] = process.argv.slice(2);
const options = certificate ? { cert: fs.readFileSync(certificate), key: fs.readFileSync(key) } : {};
let serial = 0xabc0;

function takePart(session, pdu) {
  const id = (++serial).toString(16);
  const { message, udh } = pdu.message_payload ?? pdu.short_message;
  const back = { source_addr: pdu.destination_addr, source_addr_ton: 1, destination_addr: '12345' };

  console.log(JSON.stringify({ recipient: pdu.destination_addr, text: message, header: !!udh }));
  session.send(pdu.response({ message_id: id }));
  session.deliver_sm({
    ...back,
    esm_class: smpp.ESM_CLASS.MC_DELIVERY_RECEIPT,
    receipted_message_id: id,
    message_state: smpp.MESSAGE_STATE.DELIVERED,
  });
  if (udh) {
    const header = Buffer.concat([Buffer.from([udh[0].length]), Buffer.from(udh[0])]);
    session.deliver_sm({ ...back, data_coding: pdu.data_coding, short_message: { udh: header, message } });
  } else {
    session.deliver_sm({ ...back, data_coding: pdu.data_coding, message_payload: message });
  }
}

const server = smpp.createServer(options, (session) => {
  session.on('error', (error) => console.error(error));
  session.on('bind_transceiver', (pdu) =>
    session.send(pdu.response({ command_status: pdu.password === 'secret' ? 0 : smpp.ESME_RINVPASWD })),
  );
  session.on('enquire_link', (pdu) => session.send(pdu.response()));
  session.on('unbind', (pdu) => session.send(pdu.response()));
  session.on('submit_sm', (pdu) => takePart(session, pdu));
});
server.listen(0, '127.0.0.1', () => console.log(server.address().port));
