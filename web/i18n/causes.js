/* Why a modem or a link is in its state, by the status’s `cause`. */
export const en = {
  'cause.starting': 'This usually takes less than a minute.',
  'cause.resetting': 'It was told to restart, and is usually back within a minute.',
  'cause.recovering': 'Something went wrong, so it is being set up again.',
  'cause.sim_starting': 'Its SIM is still busy. This usually takes less than a minute.',
  'cause.no_pdu_mode': 'It refuses SMS in PDU mode. Use another modem, or other firmware.',
  'cause.port_lost': 'Its port has disappeared. Check its cable and power.',
  'cause.port_unavailable':
    'Its port cannot be opened. Check its cable and power, that no other program has the port, and that the service may use it.',
  'cause.no_answer':
    'Check its power and “baud”, that this is its AT port, and that no other program reads it. If this lasts, unplug it and plug it in again.',
  'cause.sim_missing': 'There is no SIM, or it cannot be read. Check that it is inserted properly.',
  'cause.sim_busy': 'Its SIM stays busy. Try it in a phone.',
  'cause.pin_needed': 'Its SIM wants a PIN. Set “pin” for this modem.',
  'cause.pin_refused':
    'Its SIM refused the PIN, or the try was cut short, and it will not be tried again. Correct “pin”, or turn the PIN off in a phone.',
  'cause.pin_last_try': 'Its SIM has one try left for its PIN. Enter it in a phone.',
  'cause.sim_blocked': 'Its SIM is blocked. Unblock it in a phone with its PUK.',
  'cause.sim_foreign':
    'The modem is locked against this SIM. Have the modem unlocked, or use a SIM of its network.',
  'cause.sim_locked': 'Its SIM is locked, and the PIN cannot be entered just now.',
  'cause.not_registered':
    'It is not registered with a network. Check the antenna and the coverage.',
  'cause.searching': 'It is searching for a network. Check the antenna and the coverage.',
  'cause.emergency_only': 'The network allows emergency calls only. Check the SIM’s account.',
  'cause.registration_denied': 'The network denies registration. Check that the SIM is active.',
  'cause.paused': 'It sends nothing until an administrator resumes it.',
  'cause.limited': 'It goes on by itself when the quota allows. To send more, raise the limit.',
  'cause.store_unreadable':
    'It holds messages that it does not hand over. Read them in a phone, or delete them with “smsbridge free-store {name} --unreadable”.',
  'cause.store_undeletable':
    'It does not delete messages that were read. Reset the modem, or try another SIM.',
  'cause.store_full':
    'Its store is full of sent messages or drafts. Delete them with “smsbridge free-store {name}”.',
  'cause.no_store':
    'Neither the SIM nor the modem has a slot for messages. Have them passed on directly with “cnmi = 2,2,0,1,0”.',
  'cause.not_stored':
    'It announces messages but does not store them. Try another SIM, or have them passed on directly with “cnmi = 2,2,0,1,0”.',
  'cause.cdma':
    'Its network delivers messages in the CDMA format, which is not supported. Use a SIM of another network.',
};

export const zh = {
  'cause.starting': '通常不超过一分钟。',
  'cause.resetting': '模块正在按指令重启，通常一分钟内恢复。',
  'cause.recovering': '模块出现异常，正在重新初始化。',
  'cause.sim_starting': 'SIM 卡仍在初始化，通常不超过一分钟。',
  'cause.no_pdu_mode': '模块不支持 PDU 模式的短信。请更换模块或固件。',
  'cause.port_lost': '端口已断开。请检查连线和供电。',
  'cause.port_unavailable':
    '无法打开端口。请检查连线和供电，并确认端口未被其他程序占用，且服务有权使用该端口。',
  'cause.no_answer':
    '请检查供电和波特率（baud），确认所用的是 AT 端口且未被其他程序读取。若持续无响应，请重新插拔设备。',
  'cause.sim_missing': '未插入 SIM 卡或无法读取。请确认 SIM 卡已插好。',
  'cause.sim_busy': 'SIM 卡一直处于忙碌状态。请放入手机测试。',
  'cause.pin_needed': 'SIM 卡需要 PIN 码。请为此模块设置 pin。',
  'cause.pin_refused':
    'SIM 卡拒绝了 PIN 码，或输入被中断，不会再次尝试。请更正 pin，或在手机中关闭 PIN 码。',
  'cause.pin_last_try': 'SIM 卡的 PIN 码只剩一次尝试机会。请在手机中输入。',
  'cause.sim_blocked': 'SIM 卡已被锁定。请在手机中用 PUK 码解锁。',
  'cause.sim_foreign': '模块有网络锁，不能使用此 SIM 卡。请为模块解锁，或改用对应运营商的 SIM 卡。',
  'cause.sim_locked': 'SIM 卡已锁定，目前无法输入 PIN 码。',
  'cause.not_registered': '未注册到网络。请检查天线和信号覆盖。',
  'cause.searching': '正在搜索网络。请检查天线和信号覆盖。',
  'cause.emergency_only': '网络仅允许紧急呼叫。请检查 SIM 卡的账户状态。',
  'cause.registration_denied': '网络拒绝注册。请确认 SIM 卡未停机。',
  'cause.paused': '管理员恢复之前不会发送短信。',
  'cause.limited': '额度恢复后将自动继续。如需更大发送量，请调高限额。',
  'cause.store_unreadable':
    '存储区中有模块无法读出的短信。请在手机中查看，或用“smsbridge free-store {name} --unreadable”删除。',
  'cause.store_undeletable': '模块未能删除已读取的短信。请重启模块，或更换 SIM 卡。',
  'cause.store_full': '存储区已被已发短信或草稿占满。请用“smsbridge free-store {name}”删除。',
  'cause.no_store': 'SIM 卡和模块都没有短信存储空间。请设置“cnmi = 2,2,0,1,0”以直接转发短信。',
  'cause.not_stored':
    '模块通知有新短信，却未保存。请更换 SIM 卡，或设置“cnmi = 2,2,0,1,0”以直接转发短信。',
  'cause.cdma': '该网络以 CDMA 格式下发短信，目前不支持。请改用其他运营商的 SIM 卡。',
};
