export default {
  title: ['Groups', '分组'],
  help: '共用一条路由的短信模块。短信的 `route` 可以是模块或分组的名称，因此分组不能与模块同名。',
  common: ['modems', 'prefixes', 'backup', 'window'],
  settings: {
    modems: [
      'Modems and links',
      '短信模块和链路',
      '必填：分组中的模块和 SMPP 链路。',
      '只能填写已有的模块或链路名称，且不能重复。',
    ],
    prefixes: [
      'Prefixes',
      '号码前缀',
      '没有 `route` 的短信，收件号码以此开头时由本分组发送。',
      '请填写号码的前几位，多个前缀用逗号分隔，例如 +86, 138。',
    ],
    backup: [
      'Backup',
      '备用',
      '本分组的成员都无法发送时，由该分组、模块或链路接替。',
      '只能选择其他已有的分组、模块或链路，且备用关系不能形成循环。',
    ],
    window: ['Sending times', '发送时段', '对本分组代替 `[sending]` 中的发送时段。'],
    phone_id: [
      'Gammu’s PhoneID',
      'Gammu PhoneID',
      '用于 Gammu 表结构：`SenderID` 中填写的 PhoneID，也会写入 Gammu 的表。未设置时使用本节名称。',
      'PhoneID 不能与其他模块或分组重复，最长 63 字节，且不能含反斜杠。',
    ],
  },
};
