document.title = page.data.text;
