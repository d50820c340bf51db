import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import { test } from 'node:test';
import { en, zh } from '../../web/i18n/index.js';

const { schemas } = JSON.parse(readFileSync('docs/openapi.json', 'utf8')).components;
const fieldsOf = (phrase) => [...new Set(phrase.match(/\{\w+\}/g))].sort();
const lacking = (group, codes) => codes.filter((code) => !(`${group}.${code}` in en));

test('English and Chinese have the same keys', () => {
  assert.deepEqual(Object.keys(zh), Object.keys(en));
});

test('no key is in two files', async () => {
  const files = readdirSync('web/i18n').filter((name) => /(?<!^index|^words)\.js$/.test(name));
  const modules = await Promise.all(files.map((name) => import(`../../web/i18n/${name}`)));
  const keys = modules.flatMap((each) => Object.keys(each.en ?? {}));
  assert.deepEqual(keys.sort(), Object.keys(en).sort());
});

test('a phrase has the same fields in both languages', () => {
  // Its braces are an example for the reader.
  const keys = Object.keys(en).filter((key) => key !== 'campaign.text.hint');
  for (const key of keys) assert.deepEqual(fieldsOf(zh[key]), fieldsOf(en[key]), key);
});

test('no phrase is left untranslated', () => {
  const same = Object.keys(en).filter((key) => !/\p{Script=Han}/u.test(zh[key]));
  assert.deepEqual(same, ['otherLanguage', 'otherLanguageCode', 'withDetail']);
});

test('every state and problem in the API has words', () => {
  const problems = schemas.Problem.properties.code.examples.filter((code) => code !== 'other');
  assert.deepEqual(lacking('problem', problems), []);
  assert.deepEqual(lacking('advice', problems), []);
  assert.deepEqual(lacking('state', schemas.Modem.properties.state.enum), []);
  assert.deepEqual(lacking('state', schemas.Attempt.properties.state.enum), []);
  assert.deepEqual(
    lacking('state', schemas.Selection.properties.filter.properties.status.enum),
    [],
  );
  assert.deepEqual(
    lacking('row', schemas.Preview.properties.problems.items.properties.code.enum),
    [],
  );
});

test('every verdict and cause has words', () => {
  const { Verdict, Modem } = schemas;
  assert.deepEqual(lacking('verdict', Verdict.properties.state.enum), []);
  assert.deepEqual(lacking('verdictShort', Verdict.properties.state.enum), []);
  assert.deepEqual(lacking('verdictCause', Verdict.properties.cause.examples), []);
  assert.deepEqual(lacking('cause', Modem.properties.cause.examples), ['node_paused']);
  const source = readdirSync('src/modem').map((name) => readFileSync(`src/modem/${name}`, 'utf8'));
  const named = source.join().matchAll(/(?:CHANNEL_\w+,\s*|\[SIM_\w+\] = |\treturn )"([a-z_]+)"/g);
  const causes = [...named].map(([, cause]) => cause);
  assert.ok(causes.length > 15);
  assert.deepEqual(lacking('cause', causes), []);
});

test('every error code of a message has words and advice', () => {
  const codes = schemas.Message.properties.error_code.examples;
  assert.deepEqual(lacking('error', codes), []);
  assert.deepEqual(lacking('errorAdvice', codes), []);
});

test('every code that the C source names is in the API', () => {
  const source = readdirSync('src', { recursive: true })
    .filter((name) => name.endsWith('.c') && !/^store.check/.test(name))
    .map((name) => readFileSync(`src/${name}`, 'utf8'))
    .join();
  const undocumented = (pattern, documented) => {
    const codes = [...source.matchAll(pattern)].map(([, code]) => code);
    assert.ok(codes.length > 10);
    return codes.filter((code) => !documented.includes(code));
  };
  assert.deepEqual(
    undocumented(
      /\(struct problem\)\{\s*(?:\.code = )?"(\w+)"/g,
      schemas.Problem.properties.code.examples,
    ),
    [],
  );
  assert.deepEqual(
    undocumented(/row_error_set\([^,"]+,\s*"(\w+)"/g, [
      ...schemas.Message.properties.error_code.examples,
      ...schemas.Preview.properties.problems.items.properties.code.enum,
    ]),
    [],
  );
});

test('every phrase is used', () => {
  const source = readdirSync('web', { recursive: true })
    .filter((name) => name.endsWith('.js') && !/^i18n.(?!words)/.test(name))
    .map((name) => readFileSync(`web/${name}`, 'utf8'))
    .join();
  const isUsed = (key) => {
    const [group] = key.split('.');
    return [
      `'${key}'`,
      `\`${group}.$`,
      `term('${group}`,
      `}.${key.slice(key.lastIndexOf('.') + 1)}\``,
    ].some((use) => source.includes(use));
  };
  assert.deepEqual(
    Object.keys(en).filter((key) => !isUsed(key)),
    [],
  );
});
