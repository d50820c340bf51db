// Reads a JSON list of statements, and writes a list of what is wrong with each ("" for nothing).
const { PLSQL } = require("dt-sql-parser");

const statements = JSON.parse(require("fs").readFileSync(0, "utf8"));
const parser = new PLSQL();
console.log(JSON.stringify(statements.map(
    (sql) => parser.validate(sql).map((error) => error.message.slice(0, 200)).join("; "))));
