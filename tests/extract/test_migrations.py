"""What migrations take away, and which columns code uses."""

import pytest

from archproof.extract.migrations.replay import removals_between
from archproof.extract.orm.tables.sql import HOLE, references


def removed(new, old=None):
    old = {path: text.encode() for path, text in (old or {}).items()}
    both = old | {path: text.encode() for path, text in new.items() if text is not None}
    both = {path: text for path, text in both.items() if new.get(path, "") is not None}
    removals, gaps = removals_between((old.keys(), old.get), (both.keys(), both.get), new)
    steps = (removal.step for removal in removals)
    names = [".".join(filter(None, [step.table, step.column])) for step in steps]
    return sorted(names) + ["gap"] * len(gaps)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ALTER TABLE t DROP COLUMN a;", ["t.a"]),
        ('alter table if exists only s."T" drop column if exists "a" cascade', ["T.a"]),
        (
            "ALTER TABLE `t` ADD b decimal(1, 2), DROP a, CHANGE c d int, DROP INDEX i",
            ["t.a", "t.c"],
        ),
        ("ALTER TABLE t RENAME COLUMN a TO b; ALTER TABLE u RENAME c TO d", ["t.a", "u.c"]),
        ("ALTER TABLE t RENAME TO u; RENAME TABLE v TO w, x TO y;", ["t", "v", "x"]),
        ("DROP TABLE IF EXISTS t, s.u CASCADE; DROP VIEW v", ["t", "u", "v"]),
        ("ALTER TABLE [dbo].[t] DROP COLUMN a, b\nGO\nDROP TABLE u", ["t.a", "t.b", "u"]),
        ("EXEC sp_rename N'dbo.t.a', N'b', 'COLUMN'; EXEC sp_rename 'u', 'v'", ["t.a", "u"]),
        ("ALTER TABLE ${schema}.t DROP (a, b)", ["t.a", "t.b"]),
        ("DO $$ BEGIN IF true THEN ALTER TABLE t DROP a; END IF; END $$;", ["t.a"]),
        ("\ufeff-- it's gone\r\nALTER TABLE t\r\n  DROP COLUMN a;\r\n", ["t.a"]),
        ("INSERT INTO l VALUES ('it\\'s'); DROP TABLE t;", ["t"]),
        ("-- DROP TABLE t;\n/* DROP TABLE u; */ SELECT 'DROP TABLE v';", []),
        ("ALTER TABLE t DROP CONSTRAINT c, DROP PRIMARY KEY, DROP FOREIGN KEY f", []),
        ("ALTER TABLE t ALTER COLUMN a DROP NOT NULL, RENAME CONSTRAINT c TO d", []),
        ("ALTER TABLE t CHANGE a a bigint", []),
        ("ALTER TABLE t DROP a; ALTER TABLE t ADD COLUMN a text", []),
        ("ALTER TABLE t RENAME TO u; CREATE VIEW t AS SELECT * FROM u", []),
        ("-- +goose Up\nDROP TABLE t;\n-- +goose Down\nDROP TABLE u;", ["t"]),
        ("DROP TABLE t;\r-- migrate:down\rDROP TABLE u;", ["t"]),
        ("DROP TABLE ${name}", ["gap"]),
        ("DROP TABLE t; SELECT 'open", ["gap"]),
    ],
)
def test_sql(text, expected):
    assert removed({"db/migration/V2__change.sql": text}) == expected


@pytest.mark.parametrize(
    "path", ["migrations/2_a.down.sql", "migrations/2_a/down.sql", "sql/U2__a.sql", "reset.sql"]
)
def test_a_file_that_does_not_go_up(path):
    assert removed({path: "DROP TABLE t;"}) == []


def test_only_new_steps_count():
    old = {"migrations/1_a.sql": "CREATE TABLE t (a int, b int); DROP TABLE u;"}
    assert removed({"migrations/2_a.sql": "ALTER TABLE t DROP a"}, old) == ["t.a"]
    assert (
        removed({"db/migrations/1_a.sql": old["migrations/1_a.sql"]} | dict.fromkeys(old), old)
        == []
    )
    later = {"sql/V9__a.sql": "ALTER TABLE t ADD c int", "sql/V10__a.sql": "ALTER TABLE t DROP c"}
    assert removed(later) == ["t.c"]


def test_each_dialect_has_its_own_series():
    new = {"migrations/postgres/1_a.sql": "DROP TABLE t", "migrations/h2/2_a.sql": "CREATE TABLE t"}
    assert removed(new) == ["t"]


def test_a_table_that_is_made_anew_without_a_column():
    old = {"prisma/migrations/1_a/migration.sql": "CREATE TABLE t (a int, b int, PRIMARY KEY (a));"}
    new = "CREATE TABLE new_t (a int); DROP TABLE t; ALTER TABLE new_t RENAME TO t;"
    assert removed({"prisma/migrations/2_a/migration.sql": new}, old) == ["new_t", "t.b"]


ALEMBIC = """from alembic import op
TABLE = "t"
def upgrade():
    op.drop_column(TABLE, "a")
    op.alter_column("t", "b", new_column_name="z")
    op.alter_column("t", "kept", nullable=True)
    with op.batch_alter_table("u") as batch:
        for name in ("c", "back"):
            batch.drop_column(name)
        batch.add_column(sa.Column("back", sa.Text()))
    op.execute(sa.text("DROP TABLE v"))
def downgrade():
    op.drop_table("kept")
"""
EF = """public partial class M : Migration {
  protected override void Up(MigrationBuilder b) {
    b.DropColumn(name: "a", schema: "s", table: "t");
    b.RenameColumn(name: "b", table: "t", newName: "z");
    b.RenameTable(name: "kept", newSchema: "s");
    b.AlterColumn<string>(name: "kept", table: "t");
    b.Sql("ALTER TABLE u DROP COLUMN c");
    b.DropTable(name: "v");
  }
  protected override void Down(MigrationBuilder b) { b.DropTable(name: "kept"); }
}"""
KNEX = """exports.up = (knex) => knex.schema
  .alterTable('t', (table) => { table.dropColumn('a'); table.renameColumn('b', 'z'); })
  .table('u', function (t) { t.dropColumns('c', 'back'); t.string('back'); })
  .dropTableIfExists('v');
exports.down = (knex) => knex.schema.dropTable('kept');
"""
TYPEORM = """export class M implements MigrationInterface {
  async up(runner: QueryRunner) {
    await runner.query(`ALTER TABLE "t" DROP COLUMN "a"`);
    await runner.changeColumn('t', 'b', new TableColumn({ name: 'z', type: 'text' }));
    await runner.dropColumns('u', ['c']);
    await runner.renameTable('v', 'w');
  }
  async down(runner: QueryRunner) { await runner.dropTable('kept'); }
}"""
SEQUELIZE = """module.exports = {
  up: (q) => q.sequelize.transaction(async (transaction) => {
    await q.removeColumn('t', 'a', { transaction });
    await q.renameColumn({ tableName: 't', schema: 's' }, 'b', 'z');
    await q.changeColumn('t', 'kept', { type: 'text' });
    await q.removeColumn('u', 'c');
    await q.dropTable('v');
  }),
  down: (q) => q.dropTable('kept'),
};"""
XML = """<databaseChangeLog xmlns="http://www.liquibase.org/xml/ns/dbchangelog">
  <changeSet id="1" author="a">
    <dropColumn tableName="t" columnName="a"/>
    <renameColumn tableName="t" oldColumnName="b" newColumnName="z"/>
    <dropColumn tableName="u"><column name="c"/></dropColumn>
    <sql>DROP TABLE v</sql>
    <rollback><dropTable tableName="kept"/></rollback>
  </changeSet>
</databaseChangeLog>"""
YAML = """databaseChangeLog:
- changeSet:
    changes:
    - dropColumn: {tableName: t, columnName: a}
    - renameColumn: {tableName: t, oldColumnName: b, newColumnName: z}
    - dropColumn: {tableName: u, columns: [{column: {name: c}}]}
    - renameTable: {oldTableName: v, newTableName: w}
    rollback:
    - dropTable: {tableName: kept}
"""


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("alembic/versions/ab12_change.py", ALEMBIC),
        ("Data/Migrations/2024_Change.cs", EF),
        ("migrations/2024_change.js", KNEX),
        ("src/migration/17-change.ts", TYPEORM),
        ("migrations/2024-change.js", SEQUELIZE),
        ("db/changelog/changes/2.xml", XML),
        ("db/changelog/db.changelog-master.yaml", YAML),
    ],
    ids=lambda value: value[:24],
)
def test_each_tool(path, text):
    assert removed({path: text}) == ["t.a", "t.b", "u.c", "v"]


def django(operations):
    head = "from django.db import migrations as m, models\nclass Migration(m.Migration):\n"
    return f"{head}    operations = [{operations}]\n"


@pytest.mark.parametrize(
    ("operations", "expected"),
    [
        ("m.RemoveField(model_name='order', name='buyer')", ["shop_order.buyer_id"]),
        ("m.RenameField('order', 'total', 'sum')", ["shop_order.total"]),
        ("m.RenameField('order', 'note', 'remark')", []),
        ("m.AlterField('order', 'note', models.TextField())", ["shop_order.memo"]),
        ("m.RemoveField('order', 'tags')", ["shop_order_tags"]),
        ("m.DeleteModel(name='Buyer')", ["people"]),
        ("m.RenameModel('Buyer', 'Person'), m.RenameModel('Order', 'Sale')", ["shop_order"]),
        ("m.RunSQL('DROP TABLE a', reverse_sql='DROP TABLE b')", ["a"]),
        ("m.SeparateDatabaseAndState(state_operations=[m.DeleteModel('Order')])", []),
    ],
)
def test_django(operations, expected):
    first = """m.CreateModel(name='Buyer', fields=[], options={'db_table': 'people'}),
        m.CreateModel(name='Order', fields=[('total', models.IntegerField()),
            ('buyer', models.ForeignKey('Buyer')), ('tags', models.ManyToManyField('Tag')),
            ('note', models.TextField(db_column='memo'))])"""
    old = {"shop/migrations/0001_initial.py": django(first)}
    assert removed({"shop/migrations/0002_change.py": django(operations)}, old) == expected


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("select a, count(*) from t where b = ? and c in (?, ?) limit ?", [("a", "b", "c")]),
        ("select t.a, x.* from t join u x on x.b = t.c", [("a", "c"), None]),
        ("select a from t join u using (k)", [("a", "k"), ("a", "k")]),
        ("insert into t (a, b) values ($1, $2) returning c", [("a", "b", "c")]),
        ("update t set a = %s where b = %s::int", [("a", "b")]),
        ("delete from t", [()]),
        ("select * from t", [None]),
        ("select to_json(t) from t", [None]),
        ("insert into t values (1)", [None]),
        (f"select {HOLE} from t", [None]),
        (f"select a from t order by {HOLE}", [None]),
        (f"select a from t {HOLE}", [None]),
        (f"select a from t where b = 1 and {HOLE}", [None]),
        (f"update t set {HOLE} = 1", [None]),
    ],
)
def test_the_columns_of_a_statement(statement, expected):
    assert [reference.columns for reference in references(statement, True)] == expected
