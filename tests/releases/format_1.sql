BEGIN TRANSACTION;
CREATE TABLE dropload_feeds (
	name VARCHAR(200) NOT NULL, 
	known TEXT NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "dropload_feeds" VALUES('orders','{"table":"orders","owns_table":true,"columns":{"id":{"type":{"kind":"integer","digits":1,"scale":0,"length":1,"currency":null},"keys":["id"],"header":"id","is_period":false,"is_code":false,"is_own":true},"item":{"type":{"kind":"text","digits":0,"scale":0,"length":5,"currency":null},"keys":["item"],"header":"item","is_period":false,"is_code":false,"is_own":true},"qty":{"type":{"kind":"integer","digits":1,"scale":0,"length":1,"currency":null},"keys":["qty"],"header":"qty","is_period":false,"is_code":false,"is_own":true},"price":{"type":{"kind":"decimal","digits":1,"scale":2,"length":4,"currency":null},"keys":["price"],"header":"price","is_period":false,"is_code":false,"is_own":true},"day":{"type":{"kind":"date","digits":0,"scale":0,"length":10,"currency":null},"keys":["day"],"header":"day","is_period":false,"is_code":false,"is_own":true},"paid":{"type":{"kind":"boolean","digits":0,"scale":0,"length":5,"currency":null},"keys":["paid"],"header":"paid","is_period":false,"is_code":false,"is_own":true}},"layout":["id","item","qty","price","day","paid"],"fingerprint":["id","item","qty","price","day","paid"],"stems":["orders"],"date_orders":["dmy"],"decimal_marks":["."]}');
CREATE TABLE dropload_format (
	version INTEGER NOT NULL
);
INSERT INTO "dropload_format" VALUES(1);
CREATE TABLE dropload_loads (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	feed VARCHAR(200) NOT NULL, 
	table_name VARCHAR(200) NOT NULL, 
	status VARCHAR(16) NOT NULL, 
	path TEXT NOT NULL, 
	address TEXT NOT NULL, 
	address_key VARCHAR(40) NOT NULL, 
	version VARCHAR(100) NOT NULL, 
	size BIGINT NOT NULL, 
	sha256 VARCHAR(64), 
	modified DATETIME NOT NULL, 
	recorded DATETIME NOT NULL, 
	dated DATE, 
	earliest DATE, 
	rows_loaded BIGINT NOT NULL, 
	rows_rejected BIGINT NOT NULL, 
	rows_live BIGINT NOT NULL, 
	rows_replaced BIGINT NOT NULL, 
	restorable BOOLEAN NOT NULL, 
	setting VARCHAR(40), 
	message TEXT NOT NULL, 
	drift TEXT, 
	periods TEXT NOT NULL, 
	probes TEXT NOT NULL, 
	profile TEXT
);
INSERT INTO "dropload_loads" VALUES(1,'orders','orders','replaced','orders_1.csv','/srv/data/landing/orders_1.csv','59c3afff51f3cff1fe67d02d595e07164694ee1c','18f6f5ed98c20c00-18f6f5dfda7f27fc-77',119,'03e40354c645a7893f959187b0b2f0879eedbec84280e24b1c8151a14e8d804d','2027-01-02 13:11:42.000000','2027-01-02 13:10:43.030530',NULL,'2027-01-25',3,0,0,0,1,NULL,'Replaced by load 2.',NULL,'[]','[838699919639761979, 7362507894315896787, 7485527170891264847]','{"format_version": 1, "source": {"path": "orders_1.csv", "size": 119, "sha256": "03e40354c645a7893f959187b0b2f0879eedbec84280e24b1c8151a14e8d804d", "format": "delimited"}, "status": "loaded", "message": "", "feed": "orders", "table": "orders", "load_id": 1, "dialect": {"encoding": "utf-8", "delimiter": ",", "quote": "\"", "escape": "\"", "widths": null, "gutters": false}, "layout": {"sheet": null, "header_lines": [1], "first_data_line": 2, "last_data_line": 4, "skipped": [], "skipped_lines": {}}, "more_sheets": [], "columns": [{"position": 1, "header": "id", "name": "id", "type": "integer", "nulls": 0, "precision": null, "scale": null, "length": null, "currency": null, "evidence": null}, {"position": 2, "header": "item", "name": "item", "type": "text", "nulls": 0, "precision": null, "scale": null, "length": 5, "currency": null, "evidence": null}, {"position": 3, "header": "qty", "name": "qty", "type": "integer", "nulls": 0, "precision": null, "scale": null, "length": null, "currency": null, "evidence": null}, {"position": 4, "header": "price", "name": "price", "type": "decimal", "nulls": 0, "precision": 3, "scale": 2, "length": null, "currency": null, "evidence": "decimal mark ''.'': the column''s own numbers"}, {"position": 5, "header": "day", "name": "day", "type": "date", "nulls": 0, "precision": null, "scale": null, "length": null, "currency": null, "evidence": "date order ''dmy'': the column''s own dates"}, {"position": 6, "header": "paid", "name": "paid", "type": "boolean", "nulls": 0, "precision": null, "scale": null, "length": null, "currency": null, "evidence": null}], "rows": {"loaded": 3, "rejected": 0}, "first_rejects": [], "drift": [], "evidence": ["delimiter '','': rows of one width 100%, lines that it splits 100%, sound quotes 100%, whole cells 100%, columns in use 100%, values left whole 100%", "header on line 1: its cells are labels, above columns of numbers or dates"], "remarks": []}');
INSERT INTO "dropload_loads" VALUES(2,'orders','orders','loaded','orders_1.csv','/srv/data/landing/orders_1.csv','59c3afff51f3cff1fe67d02d595e07164694ee1c','18f6f5fb91096400-18f6f5dfde830004-77',119,'bc92b05cde242fce650cf17a8d89581ed102f51c5a910dc071e2727e4b9de7fe','2027-01-02 13:12:42.000000','2027-01-02 13:10:43.053328',NULL,'2027-01-25',3,0,3,3,1,NULL,'Replaces 3 earlier rows.',NULL,'[]','[838699919639761979, 6657014067471486928, 7362507894315896787]','{"format_version": 1, "source": {"path": "orders_1.csv", "size": 119, "sha256": "bc92b05cde242fce650cf17a8d89581ed102f51c5a910dc071e2727e4b9de7fe", "format": "delimited"}, "status": "loaded", "message": "Replaces 3 earlier rows.", "feed": "orders", "table": "orders", "load_id": 2, "dialect": {"encoding": "utf-8", "delimiter": ",", "quote": "\"", "escape": "\"", "widths": null, "gutters": false}, "layout": {"sheet": null, "header_lines": [1], "first_data_line": 2, "last_data_line": 4, "skipped": [], "skipped_lines": {}}, "more_sheets": [], "columns": [{"position": 1, "header": "id", "name": "id", "type": "integer", "nulls": 0, "precision": null, "scale": null, "length": null, "currency": null, "evidence": null}, {"position": 2, "header": "item", "name": "item", "type": "text", "nulls": 0, "precision": null, "scale": null, "length": 5, "currency": null, "evidence": null}, {"position": 3, "header": "qty", "name": "qty", "type": "integer", "nulls": 0, "precision": null, "scale": null, "length": null, "currency": null, "evidence": null}, {"position": 4, "header": "price", "name": "price", "type": "decimal", "nulls": 0, "precision": 3, "scale": 2, "length": null, "currency": null, "evidence": "decimal mark ''.'': the column''s own numbers"}, {"position": 5, "header": "day", "name": "day", "type": "date", "nulls": 0, "precision": null, "scale": null, "length": null, "currency": null, "evidence": "date order ''dmy'': the column''s own dates"}, {"position": 6, "header": "paid", "name": "paid", "type": "boolean", "nulls": 0, "precision": null, "scale": null, "length": null, "currency": null, "evidence": null}], "rows": {"loaded": 3, "rejected": 0}, "first_rejects": [], "drift": [], "evidence": ["delimiter '','': rows of one width 100%, lines that it splits 100%, sound quotes 100%, whole cells 100%, columns in use 100%, values left whole 100%", "header on line 1: its cells are labels, above columns of numbers or dates"], "remarks": []}');
INSERT INTO "dropload_loads" VALUES(3,'scan','scan','held','scan.csv','/srv/data/landing/scan.csv','15de86c4c172f8b41ce3d8e66b52877f483f4b73','18f6f6098950bc00-18f6f5dfdfc09e54-8',8,'86edbaa24831badfa0a8b04bb410141e2ee4182b6d0014493fe262a7a331c20b','2027-01-02 13:13:42.000000','2027-01-02 13:10:43.065317',NULL,NULL,0,0,0,0,1,NULL,'This file is a PDF. dropload reads delimited or fixed-width text, workbooks and HTML tables.',NULL,'[]','[]','{"format_version": 1, "source": {"path": "scan.csv", "size": 8, "sha256": "86edbaa24831badfa0a8b04bb410141e2ee4182b6d0014493fe262a7a331c20b", "format": null}, "status": "held", "message": "This file is a PDF. dropload reads delimited or fixed-width text, workbooks and HTML tables.", "feed": "scan", "table": "scan", "load_id": 3, "dialect": null, "layout": {"sheet": null, "header_lines": [], "first_data_line": null, "last_data_line": null, "skipped": [], "skipped_lines": {}}, "more_sheets": [], "columns": [], "rows": {"loaded": 0, "rejected": 0}, "first_rejects": [], "drift": [], "evidence": [], "remarks": []}');
CREATE TABLE "dropload_replaced_orders" (
    "id" BIGINT NULL,
    "item" TEXT NULL,
    "qty" BIGINT NULL,
    "price" DECIMAL(15, 2) NULL,
    "day" DATE NULL,
    "paid" BOOLEAN NULL,
    "_load_id" BIGINT NULL,
    "_line" BIGINT NULL,
    "_replaced_by" BIGINT NULL
);
INSERT INTO "dropload_replaced_orders" VALUES(1,'Hinge',4,2.5,'2027-01-25',1,1,2,2);
INSERT INTO "dropload_replaced_orders" VALUES(2,'Latch',7,6.2,'2027-01-26',0,1,3,2);
INSERT INTO "dropload_replaced_orders" VALUES(3,'Nut',8,0.1,'2027-01-27',1,1,4,2);
CREATE TABLE dropload_samples (
	row_hash BIGINT NOT NULL, 
	load_id INTEGER NOT NULL, 
	PRIMARY KEY (row_hash, load_id)
)
 WITHOUT ROWID

;
INSERT INTO "dropload_samples" VALUES(838699919639761979,1);
INSERT INTO "dropload_samples" VALUES(838699919639761979,2);
INSERT INTO "dropload_samples" VALUES(6657014067471486928,2);
INSERT INTO "dropload_samples" VALUES(7362507894315896787,1);
INSERT INTO "dropload_samples" VALUES(7362507894315896787,2);
INSERT INTO "dropload_samples" VALUES(7485527170891264847,1);
CREATE TABLE "orders" (
    "id" BIGINT NULL,
    "item" TEXT NULL,
    "qty" BIGINT NULL,
    "price" DECIMAL(15, 2) NULL,
    "day" DATE NULL,
    "paid" BOOLEAN NULL,
    "_load_id" BIGINT NULL,
    "_line" BIGINT NULL
);
INSERT INTO "orders" VALUES(1,'Hinge',4,2.5,'2027-01-25',1,2,2);
INSERT INTO "orders" VALUES(2,'Latch',7,6.2,'2027-01-26',0,2,3);
INSERT INTO "orders" VALUES(3,'Nut',9,0.1,'2027-01-27',1,2,4);
CREATE INDEX ix_dropload_loads_status ON dropload_loads (status, feed);
CREATE INDEX ix_dropload_loads_content ON dropload_loads (feed, size, sha256);
CREATE INDEX ix_dropload_loads_address_key ON dropload_loads (address_key);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('dropload_loads',3);
COMMIT;
