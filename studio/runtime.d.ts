/** Where the build put Pyodide, and Tickreel's Python with the samples, relative to the site. */
declare const RUNTIME_FOLDERS: { pyodide: string; tickreel: string };
