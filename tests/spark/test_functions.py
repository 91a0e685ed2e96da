"""Functions that estimates compute, against Spark's own results."""

from support.spark import spark_sql
from support.warehouses import parquet_table

ROWS = """SELECT i::INT AS n, ((i * 37 % 2000 - 700) / 8)::DECIMAL(9, 3) AS x,
    CASE WHEN i % 5 > 0 THEN ' Ab-é' || i * i % 97 || '-q ' || i % 3 END AS s,
    DATE '2019-12-20' + (i * 11)::INT AS d, d + to_seconds((i * 977 % 86400)::INT) AS ts
    FROM range(150) t(i)"""
EXPRESSIONS = """
    n DIV 7; pmod(-n, 7); n % 4 - 2; abs(x); round(x); round(x, 1); bround(x, 2); floor(x); ceil(x)
    sign(x); floor(sqrt(n)); floor(log(2, n + 1.5)); pow(n % 3, 2); n & 5; width_bucket(x, 0, 100, 7)
    greatest(n, 70, NULL); least(x, 0); nullif(n % 3, 1); nvl2(s, n, -1); if(x > 0, 'a', s)
    CASE n % 3 WHEN 0 THEN 'a' WHEN 1 THEN s END; CAST(x AS int); CAST(x AS decimal(9, 1))
    upper(substr(s, 2, 2)); length(s); substr(s, -4, 2); left(s, 5); right(s, 6); trim(s); ltrim(s)
    lpad(n, 4, 'xy'); rpad(s, 6); reverse(s); replace(s, '-', ''); instr(s, 'q'); locate('1', s)
    concat(s, n); concat_ws('/', s, n); split_part(s, '-', 2); substring_index(s, '-', -2)
    regexp_extract(s, '([0-9]+)-', 1); regexp_replace(s, '([0-9])', '<$1>'); s RLIKE '1-'
    s ILIKE '%AB-_1%'; s LIKE '%1\\\\_%'; startswith(s, ' A'); contains(s, '4'); position('q' IN s)
    year(d); quarter(ts); month(d); day(ts); dayofweek(d); weekday(d); dayofyear(d); weekofyear(d)
    hour(ts); minute(ts); extract(second FROM ts); date_part('month', d); to_date(ts); last_day(d)
    date_trunc('week', ts); date_trunc('QUARTER', d); date_trunc('hour', ts); trunc(d, 'MM')
    date_add(d, n); date_sub(ts, 3); add_months(d, 13); d + INTERVAL 1 MONTH; ts - INTERVAL 5 HOURS
    dateadd(MONTH, 2, ts); datediff(ts, DATE '2021-03-01'); timestampdiff(HOUR, d, ts)
    floor(months_between(d, DATE '2020-02-15')); unix_timestamp(ts); from_unixtime(n * 99999, 'yyyy-MM')
    date_format(ts, 'dd/MM/yy HH:mm'); to_date(date_format(d, 'yyyyMMdd'), 'yyyyMMdd')
    make_date(2020, 1 + n % 12, 1); CAST(d AS string)
"""


def test_a_computed_column_has_sparks_values(server, db, tmp_path):
    """The table is whole, so the estimate counts the rows where the two agree."""
    parquet_table(server, db, "t", tmp_path, ROWS)
    expressions = [
        one.strip() for line in EXPRESSIONS.split("\n") for one in line.split(";") if one
    ]
    with spark_sql("4.1", server, tmp_path, interpreted=True) as spark:
        spark("SET spark.sql.session.timeZone=UTC")
        results = ", ".join(f"{one} AS r{i}" for i, one in enumerate(expressions))
        spark(f"CREATE TABLE {db}.results USING parquet AS SELECT *, {results} FROM {db}.t")
    server.cli("analyze", f"{db}.results")
    found = {
        one: server.json("estimate", f"SELECT * FROM {db}.results WHERE ({one}) <=> r{i}")
        for i, one in enumerate(expressions)
    }
    assert {one: e["rows"] for one, e in found.items() if e["rows"] != 150 or e["guess"]} == {}
