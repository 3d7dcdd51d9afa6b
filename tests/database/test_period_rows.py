ONE = "Account,Jan 2026,Total\nRent,1,1\n"
TWO = "Account,Price 2025,Feb 2026,Mar 2026,Total\nRent,9,2,3,5\n"
WIDE = "Account,Jan 2026,Feb 2026\nRent,1,2\n"


def test_a_new_feed_has_a_row_for_each_period(site):
    site.drop("plan/a_1.csv", ONE)
    site.drop("plan/a_2.csv", TWO)
    site.drop("plan/a_3.csv", TWO.replace("2026", "2027"))
    assert site.rows("plan", "year month value _line")[:4] == [(2026, n, n, 2) for n in (1, 2, 3)] + [(2027, 2, 2, 2)]
    assert "total" not in site.columns("plan")


def test_a_feed_that_has_period_columns_keeps_them(site):
    site.configure("[feeds.plan]\nunpivot = false")
    site.drop("plan/a_1.csv", WIDE)
    site.configure("")
    site.drop("plan/a_2.csv", WIDE.replace("Rent,1,2", "Fuel,3,4"))
    assert site.rows("plan", "account feb_2026") == [("Fuel", 4), ("Rent", 2)]


def test_a_users_table_keeps_its_columns_unless_the_settings_say_otherwise(site):
    site.sql("CREATE TABLE wide (account varchar(9), jan_2026 int, feb_2026 int)")
    site.sql('CREATE TABLE tall (account varchar(9), "year" int, "month" int, "value" int)')
    site.configure("[feeds.tall]\nunpivot = true")
    site.drop("wide/a.csv", WIDE)
    site.drop("tall/a.csv", WIDE)
    assert site.rows("wide", "jan_2026 feb_2026") == [(1, 2)]
    assert site.rows("tall", "month value") == [(1, 1), (2, 2)]
