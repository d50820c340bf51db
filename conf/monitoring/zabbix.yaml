# A media type for Zabbix 6.0 and later. docs/alerts.md says how to use it.
zabbix_export:
  version: '6.0'
  media_types:
    - name: smsbridge
      type: WEBHOOK
      description: Set url and token. A user's "Send to" is a phone number, or several with commas.
      parameters:
        - name: url
          value: 'http://127.0.0.1:8160/api/v1/notify'
        - name: token
          value: 'from smsbridge token add zabbix'
        - name: to
          value: '{ALERT.SENDTO}'
        - name: title
          value: '{ALERT.SUBJECT}'
        - name: message
          value: '{ALERT.MESSAGE}'
      attempts: '10'
      attempt_interval: 30s
      timeout: 60s
      script: |
        var given = JSON.parse(value);
        var request = new HttpRequest();

        request.addHeader('Content-Type: application/json');
        request.addHeader('Authorization: Bearer ' + given.token);
        var answer = request.post(given.url,
            JSON.stringify({to: given.to, title: given.title, message: given.message}));
        if (request.getStatus() !== 201) {
            throw 'smsbridge answers ' + request.getStatus() + ': ' + answer;
        }
        return answer;
      message_templates:
        - event_source: TRIGGERS
          operation_mode: PROBLEM
          subject: 'PROBLEM {HOST.NAME}: {EVENT.NAME}'
          message: '{EVENT.SEVERITY}, since {EVENT.TIME}'
        - event_source: TRIGGERS
          operation_mode: RECOVERY
          subject: 'RESOLVED {HOST.NAME}: {EVENT.NAME}'
          message: 'After {EVENT.DURATION}'
        - event_source: TRIGGERS
          operation_mode: UPDATE
          subject: 'UPDATE {HOST.NAME}: {EVENT.NAME}'
          message: '{USER.FULLNAME} {EVENT.UPDATE.ACTION}. {EVENT.UPDATE.MESSAGE}'
