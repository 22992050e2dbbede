"""Plain workbooks for tests to read."""

import openpyxl


def save_workbook(path, **sheets):
    """Each keyword is a sheet's name, and its value the rows."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path
