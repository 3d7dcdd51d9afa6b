import dropload
from support.site import orders


def test_a_key_folder_is_a_typed_column_of_one_feed(site):
    site.drop("vendor/store=88/till=007/2026/01/14/data.csv", orders([1]))
    site.drop("vendor/store=12/till=__HIVE_DEFAULT_PARTITION__/2026/01/14/data.csv", orders([2]))
    assert site.rows("vendor", "id store till") == [(1, 88, "007"), (2, 12, None)]


def test_the_files_own_column_wins(site):
    site.drop("vendor/qty=5/data.csv", orders([1]))
    assert site.values("vendor", "qty") == [3]
    assert "qty_2" not in site.columns("vendor")


def test_a_feed_with_the_key_in_its_name_keeps_its_table(site):
    dropload.load(site.put("first.csv", orders([1])), db=site.url, feed="vendor_store_88")
    site.drop("vendor/store=88/data.csv", orders([2]))
    assert site.values("vendor_store_88", "id") == [1, 2]
    assert "vendor" not in site.tables()


def test_a_users_table_needs_no_column_for_a_folder(site):
    site.sql("CREATE TABLE vendor (id int, name varchar(20), qty int)")
    assert site.drop("vendor/store=88/data.csv", orders([1])).status == "loaded"
