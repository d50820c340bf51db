import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import { test } from 'node:test';
import en from '../../web/en.js';
import zh from '../../web/zh.js';

const { schemas } = JSON.parse(readFileSync('docs/openapi.json', 'utf8')).components;
const fieldsOf = (phrase) => [...new Set(phrase.match(/\{\w+\}/g))].sort();
const lacking = (group, codes) => codes.filter((code) => !(`${group}.${code}` in en));

test('English and Chinese have the same keys', () => {
  assert.deepEqual(Object.keys(zh), Object.keys(en));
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

test('every phrase is used', () => {
  const source = readdirSync('web')
    .filter((name) => !/^(en|zh)\.js$/.test(name))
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
