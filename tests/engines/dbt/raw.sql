CREATE SCHEMA raw;
CREATE TABLE raw.members (member_id int, email text, branch_id int);
CREATE TABLE raw.loan_records (loan_id int, member_id int, days_out int);
INSERT INTO raw.members VALUES (1, 'a@example.com', 1), (2, 'b@example.com', 2);
INSERT INTO raw.loan_records VALUES (1, 1, 20), (2, 2, 3);
